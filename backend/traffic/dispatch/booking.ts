import { Problem } from "../../protocol/problem.ts";
import type { Intent } from "../../protocol/trips.ts";
import { declare, digestOf } from "../../trips/declare.ts";
import type { Plan } from "../../trips/plan.ts";
import type { Situation } from "../../trips/situation.ts";
import type { Trip } from "../../trips/trip.ts";
import { BatchDrafts, LEAST_TO_DRAFT } from "../drafts/batch-drafts.ts";
import { decideInGroups } from "./groups.ts";
import type { Office } from "./office.ts";
import { Recall } from "./recall.ts";

/** A batch is booked this many trips at a time, with other requests answered in between. */
const GROUP = 16;

export interface Booked {
  trip: Trip;
  /** False when the same trip had been booked before. */
  created: boolean;
}

function bookOne(
  office: Office,
  intent: Intent,
  recall: Recall,
  drafted: (situation: Situation) => Plan | undefined,
): Booked | Problem {
  // An id that we choose follows from the log, so the same commands give the same ids.
  const id = intent.id ?? digestOf([office.parts.journal.nextSerial, office.now, intent]);
  const existing = recall.find(id)?.trip;
  if (existing) {
    if (existing.declaration === digestOf(intent)) return { trip: existing, created: false };
    return new Problem("id-conflict", `id: trip "${id}" was booked with another body; report "replan" to change it`);
  }
  let trip: Trip;
  try {
    const situation = office.situation();
    [trip] = declare(id, intent, situation, 0, drafted(situation));
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
  office.write(trip);
  office.leases.renew(id);
  return { trip, created: true };
}

export async function bookAll(office: Office, items: readonly (Intent | Problem)[]): Promise<(Booked | Problem)[]> {
  const ids = items.flatMap((item) => (item instanceof Problem ? [] : (item.id ?? [])));
  const recall = new Recall(office.parts, ids);
  const { pool, lookout, clock } = office.parts;
  const drafts = pool && items.length >= LEAST_TO_DRAFT ? new BatchDrafts(pool, items, clock.manual) : undefined;
  const results: (Booked | Problem)[] = [];
  await decideInGroups(
    office.parts.journal,
    items,
    GROUP,
    (item, index) => {
      const drafted = (situation: Situation) => lookout && drafts?.take(index, lookout.forecast, situation);
      results[index] = item instanceof Problem ? item : bookOne(office, item, recall, drafted);
    },
    (run) => recall.whenReady(run),
  );
  return results;
}
