/** A forecast as it goes from the node that made it to the others. */
import { HOUR_MS } from "../../trips/trip.ts";
import { ANY_HOUR, type Knowledge, type KnowledgeData, type Typical, type WeekHour } from "./knowledge.ts";
import type { PassResult } from "./pass.ts";
import type { Tally } from "./scorer.ts";

const COLUMNS = ["city", "holdUpMs", "holdUpAt", "measuredMs", "measuredFrom", "measuredUntil"] as const;

/** What is known of the roads, without the hours of the week in which nothing is being learned. */
export type Learned = Pick<KnowledgeData, (typeof COLUMNS)[number] | "declaredShare"> & {
  hours: [WeekHour, Typical][];
};

export interface Bulletin {
  madeAt: number;
  result: PassResult;
  learned: Learned;
  scores: Map<number, Tally[]>;
}

export function learnedAt(knowledge: Knowledge, now: number): Learned {
  const { city, holdUpMs, holdUpAt, measuredMs, measuredFrom, measuredUntil, declaredShare, typical } = knowledge.data;
  const hours = [ANY_HOUR, knowledge.weekHourOf(now - HOUR_MS), knowledge.weekHourOf(now)]
    .filter((hour) => typical[hour])
    .map((hour): [WeekHour, Typical] => [hour, knowledge.typicalOf(hour)]);
  return { city, holdUpMs, holdUpAt, measuredMs, measuredFrom, measuredUntil, declaredShare, hours };
}

/** In place, since other threads share the arrays. */
export function takeIn(knowledge: Knowledge, learned: Learned): void {
  for (const column of COLUMNS) knowledge.data[column].set(learned[column]);
  for (const [hour, { extraMs, service }] of learned.hours) {
    const own = knowledge.typicalOf(hour);
    own.extraMs.set(extraMs);
    own.service.set(service);
  }
}
