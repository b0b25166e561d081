/** What sets a round apart from other imported trips. Pure. */
import type { Problem } from "../../protocol/problem.ts";
import type { Report } from "../../protocol/trips.ts";
import { legsOf } from "../../trips/legs.ts";
import { isSameStop } from "../../trips/rebook.ts";
import { asStop } from "../../trips/round.ts";
import type { Situation } from "../../trips/situation.ts";
import { HOUR_MS, type Trip } from "../../trips/trip.ts";
import type { TripRow } from "./contents.ts";

/** A sheet is often imported after its vans were meant to leave, but one much older than this is yesterday's. */
export const LATEST_START_MS = 4 * HOUR_MS;

type Intent = TripRow["intent"];

const dayOf = (id: string) => /-(\d{4}-\d\d-\d\d)$/.exec(id)?.[1];

/** A sheet speaks only for the days that it has, so tomorrow's may be saved under the name of today's. */
export function ofOtherDays(rows: TripRow[]): (id: string) => boolean {
  const days = new Set(rows.map(({ intent, stopRows }) => stopRows && dayOf(intent.id)));
  return (id) => days.size > 0 && !days.has(undefined) && dayOf(id) !== undefined && !days.has(dayOf(id));
}

export function leavingInTime(intent: Intent, { now }: Situation): Intent {
  const { departAt = now } = intent;
  return now - LATEST_START_MS < departAt && departAt < now ? { ...intent, departAt: now } : intent;
}

/** The report that gives a round under way the sheet's stops, but for those that it has come to or skipped. */
export function changeOfStops(
  trip: Trip,
  { via, destination, lastStop, vehicle }: Intent,
  situation: Situation,
): Report {
  const legs = legsOf(trip, situation.network, situation.now) ?? [];
  const behind = legs.slice(0, -1).filter(({ state }) => state !== "ahead");
  const ahead = via.filter((stop) => {
    const index = behind.findIndex((leg) => isSameStop(leg, stop));
    return index < 0 || behind.splice(index, 1).length === 0;
  });
  return { kind: "replan", via: ahead, destination, lastStop, vehicle };
}

/** If a round was refused for a stop that no road leads to: the round without it, and that stop's row and fault. */
export function sparingStop(
  { row, intent, stopRows = [] }: TripRow,
  refusal: Problem,
): { rest: TripRow; row: number; cause: string } | undefined {
  const fault = /^(?:via\[(\d+)\]|destination) (.*)/.exec(refusal.message);
  const index = fault?.[1] ? Number(fault[1]) : stopRows.length - 1;
  if (!fault || stopRows.length < 2 || index >= stopRows.length) return undefined;
  const via = [...intent.via.map(asStop), { ...intent.lastStop, position: intent.destination }].toSpliced(index, 1);
  const [{ position: destination, ...lastStop }] = via.splice(-1);
  return {
    rest: { row, intent: { ...intent, via, destination, lastStop }, stopRows: stopRows.toSpliced(index, 1) },
    row: stopRows[index],
    cause: `the stop ${fault[2].replace("the via", "the one")}`,
  };
}
