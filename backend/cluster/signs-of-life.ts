import type { Traffic } from "../traffic/traffic.ts";
import { isUnasked } from "../trips/trip.ts";
import type { Peers } from "./peers.ts";

const ANSWER_MS = 2000;

/**
 * A driver's heartbeat or socket reaches one node, and is not in the log. So before the holder gives a trip up as
 * lost, it asks the others when they last heard of it. What a node knew goes with it, so when one goes or does not
 * answer, every trip has a whole lease again.
 */
export function shareSignsOfLife({ dispatcher: { leases }, journal, duty }: Traffic, peers: Peers): void {
  journal.on("committed", (group) => {
    for (const { record } of group) if (record.trip && !isUnasked(record.trip)) leases.renew(record.trip.id);
  });
  duty.watch(() => leases.beginAgain());
  peers.on("went", () => leases.beginAgain());
  peers.handle("heard?", ({ ids, by }: { ids: string[]; by: number }) => ids.map((id) => leases.heardOf(id, by)));
  leases.inquire = async (by) => {
    const ids = leases.lapsingBy(by).map(({ id }) => id);
    if (ids.length === 0) return;
    const { answers, whole } = await peers.askAll<number[]>("heard?", { ids, by }, ANSWER_MS);
    for (const times of answers) times.forEach((time, index) => leases.renew(ids[index], time));
    if (!whole) leases.beginAgain();
  };
}
