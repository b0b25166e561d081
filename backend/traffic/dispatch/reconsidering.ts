import { heedCorrections } from "../../trips/corrected.ts";
import { reconsider } from "../../trips/reconsider.ts";
import { compact } from "../../trips/trip.ts";
import { decideInGroups } from "./groups.ts";
import type { Office } from "./office.ts";

/** A pass can bring seconds of this work, and a report needs several turns of the event loop to get through it. */
const GROUP = 1;

/**
 * Looks at trips again, one at a time, so that each sees where the others went. What is decided at a time that a manual
 * clock is `leaving` becomes known just after it, since nobody was told of it at that time.
 */
export function reconsiderAll(
  office: Office,
  trips: readonly { id: string; incident?: string; corrected?: true }[],
  leaving?: number,
  decide = reconsider,
): Promise<void> {
  const { journal } = office.parts;
  return decideInGroups(journal, trips, GROUP, ({ id, incident, corrected }) => {
    const current = journal.live.get(id);
    if (!current || !journal.writable) return;
    const now = leaving === undefined ? office.now : Math.max(leaving, current.knownAt);
    const trip = (corrected ? heedCorrections : decide)(current.trip, office.situation(now), incident);
    if (trip === current.trip) return;
    office.write(leaving === undefined ? trip : compact({ ...trip, knownAt: leaving + 1 }), current, true);
  });
}
