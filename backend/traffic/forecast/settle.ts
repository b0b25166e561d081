/** From what one simulation counted to the timetable that routes go by. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import { BEAT_MS } from "./agenda.ts";
import { TALLY, type Tallies } from "./tallies.ts";
import { beginsPage, FIELDS, FLOW, minuteOf, QUEUE_MS, SERVICE_MS, Timetable, type Minute } from "./timetable.ts";

/** A vehicle comes within a minute or so of its plan, so it speaks for the minutes either side with this weight. */
const NEIGHBOUR_WEIGHT = 0.6;
const SHARES = { own: 1 / (1 + 2 * NEIGHBOUR_WEIGHT), neighbour: NEIGHBOUR_WEIGHT / (1 + 2 * NEIGHBOUR_WEIGHT) };
/** The weight of the last pass where its traffic was the same. It stops routes from swinging between two roads. */
const LAST_PASS_WEIGHT = 0.5;
/**
 * The simulation has no bad luck, but a real exit near its capacity loses more by bad luck than it gains by good. This
 * share of a random queue's wait is added, for the loads between these two.
 */
const RISK = { share: 0.5, fromLoad: 0.25, upToLoad: 0.85 };
/** The past is kept this long, to tell what a vehicle that reports should have taken. */
const PAST_MINUTES = 40;

/** Adds up the tallies, each shared with the minutes either side of its own. */
function addUp(tallies: Int32Array, table: Timetable): void {
  for (let tally = 0; tally < tallies.length; tally += TALLY) {
    const segment = tallies[tally];
    const minute = tallies[tally + 1];
    const vehicles = tallies[tally + 2];
    const queued = tallies[tally + 3];
    const served = tallies[tally + 4];
    for (let step = -1, cell = 0; step <= 1; step++) {
      const weight = step === 0 ? SHARES.own : SHARES.neighbour;
      cell = step < 0 || beginsPage(minute + step) ? table.open(segment, minute + step) : cell + FIELDS;
      const { values } = table;
      values[cell + FLOW] += weight * vehicles;
      values[cell + QUEUE_MS] += weight * queued * BEAT_MS;
      values[cell + SERVICE_MS] += weight * served * BEAT_MS;
    }
  }
}

export interface Settling {
  now: number;
  /** How many vehicles each simulated one stands for. */
  weight: number;
  /** Takes only the past from the last timetable. */
  afresh: boolean;
}

export function settle(tallies: Tallies, last: Timetable, { now, weight, afresh }: Settling): Timetable {
  const table = Timetable.empty(last.pages);
  for (const part of tallies.bySegment()) addUp(part, table);
  const present = minuteOf(now);
  const long: [SegmentIndex, Minute][] = [];
  table.forEach((segment, minute, cell) => {
    const { values } = table;
    const flow = values[cell + FLOW] * weight;
    const serviceMs = values[cell + SERVICE_MS] / flow;
    const load = Math.min(RISK.upToLoad, values[cell + SERVICE_MS] / MINUTE_MS);
    const riskMs = (RISK.share * serviceMs * Math.max(0, load - RISK.fromLoad)) / (1 - load);
    const queueMs = values[cell + QUEUE_MS] / values[cell + FLOW] + riskMs;
    const was = last.find(segment, minute);
    const wasFlow = last.values[was + FLOW];
    const lastWeight = afresh ? 0 : (LAST_PASS_WEIGHT * Math.min(flow, wasFlow)) / Math.max(flow, wasFlow);
    values[cell + QUEUE_MS] = queueMs + lastWeight * (last.values[was + QUEUE_MS] - queueMs);
    values[cell + SERVICE_MS] = serviceMs;
    values[cell + FLOW] = flow;
    if (values[cell + QUEUE_MS] >= MINUTE_MS - 1) long.push([segment, minute]);
  });

  // Of the past and of this minute, the simulation has only the vehicles that are still there.
  last.forEach(
    (segment, minute, was) => {
      const cell = table.open(segment, minute);
      if (minute === present && table.values[cell + FLOW] > 0) {
        table.values[cell + FLOW] = Math.max(table.values[cell + FLOW], last.values[was + FLOW]);
        return;
      }
      for (let field = 0; field < FIELDS; field++) table.values[cell + field] = last.values[was + field];
      if (table.values[cell + QUEUE_MS] >= MINUTE_MS - 1) long.push([segment, minute]);
    },
    present - PAST_MINUTES,
    present + 1,
  );
  for (const [segment, minute] of long) if (minute >= present - 1) table.keepOrderAfter(segment, minute);
  return table;
}
