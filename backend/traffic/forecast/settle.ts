/** From what one simulation counted to the timetable that routes go by. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import { FLOW, minuteOf, QUEUE_MS, SERVICE_MS, Timetable, type Minute } from "./timetable.ts";

/** A vehicle comes within a minute or so of its plan, so it speaks for the minutes either side with this weight. */
const NEIGHBOUR_WEIGHT = 0.6;
/** The weight of the last pass where its traffic was the same. It stops routes from swinging between two roads. */
const LAST_PASS_WEIGHT = 0.5;
/** The past is kept this long, to tell what a vehicle that reports should have taken. */
const PAST_MINUTES = 40;

/** Shares each cell's sums with the minutes either side of it. */
function spread(sums: Timetable): Timetable {
  const table = Timetable.empty(1.3 * sums.pages);
  sums.forEach((segment, minute, source) => {
    for (let step = -1; step <= 1; step++) {
      const weight = (step === 0 ? 1 : NEIGHBOUR_WEIGHT) / (1 + 2 * NEIGHBOUR_WEIGHT);
      const cell = table.open(segment, minute + step);
      table.values[cell + FLOW] += weight * sums.values[source + FLOW];
      table.values[cell + QUEUE_MS] += weight * sums.values[source + QUEUE_MS];
      table.values[cell + SERVICE_MS] += weight * sums.values[source + SERVICE_MS];
    }
  });
  return table;
}

/** `weight` is how many vehicles each simulated one stands for. */
export function settle(sums: Timetable, last: Timetable, now: number, weight: number): Timetable {
  const table = spread(sums);
  const present = minuteOf(now);
  const long: [SegmentIndex, Minute][] = [];
  table.forEach((segment, minute, cell) => {
    const { values } = table;
    const flow = values[cell + FLOW] * weight;
    const queueMs = values[cell + QUEUE_MS] / values[cell + FLOW];
    const was = last.find(segment, minute);
    const wasFlow = last.values[was + FLOW];
    const lastWeight = (LAST_PASS_WEIGHT * Math.min(flow, wasFlow)) / Math.max(flow, wasFlow);
    values[cell + QUEUE_MS] = queueMs + lastWeight * (last.values[was + QUEUE_MS] - queueMs);
    values[cell + SERVICE_MS] /= values[cell + FLOW];
    values[cell + FLOW] = flow;
    if (values[cell + QUEUE_MS] >= MINUTE_MS - 1) long.push([segment, minute]);
  });
  last.forEach((segment, minute, was) => {
    if (minute > present || minute < present - PAST_MINUTES) return;
    const cell = table.open(segment, minute);
    // The simulation has only the vehicles that are still there.
    if (minute === present && table.values[cell + FLOW] > 0) {
      table.values[cell + FLOW] = Math.max(table.values[cell + FLOW], last.values[was + FLOW]);
      return;
    }
    for (const field of [QUEUE_MS, FLOW, SERVICE_MS]) table.values[cell + field] = last.values[was + field];
    if (table.values[cell + QUEUE_MS] >= MINUTE_MS - 1 && minute >= present - 1) long.push([segment, minute]);
  });
  for (const [segment, minute] of long) if (minute >= present - 1) table.keepOrderAfter(segment, minute);
  return table;
}
