import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import { NumberList } from "../number-list.ts";
import type { Hour } from "./calendar.ts";
import type { Conditions } from "./conditions.ts";
import { courseOf, type Booked } from "./course.ts";
import type { Exits } from "./exits.ts";
import { Queues } from "./queues.ts";
import { settle } from "./settle.ts";
import { FLOW, minuteOf, QUEUE_MS, SERVICE_MS, Timetable } from "./timetable.ts";

/** An hour's simulation begins this long before it, so that it finds queues standing. */
export const LEAD_IN_MS = 15 * MINUTE_MS;
/** Most cells have next to no queue, and a whole day of them would take gigabytes. */
const LEAST_QUEUE_MS = 3000;
/** A kept cell's numbers: its segment, minute, queue, service time, and flow in these parts of a vehicle. */
const KEPT = 5;
const FLOW_PARTS = 1000;

export interface LaterHour {
  hour: Hour;
  /** Those that leave in it, and those of the hour before that last into its lead-in. */
  trips: Booked[];
}

/** The queues of the hours beyond a pass's reach. Each hour is simulated on its own, and only its queues are kept. */
export class LaterHours {
  readonly #cells = new Map<Hour, NumberList>();

  simulate({ hour, trips }: LaterHour, exits: Exits, conditions: Conditions): void {
    const { graph, weight } = conditions;
    const now = hour * HOUR_MS - LEAD_IN_MS;
    const courses = trips.flatMap((booked) => courseOf(booked, graph, exits) ?? []);
    courses.sort((a, b) => a.parkedUntil - b.parkedUntil);
    const { tallies } = new Queues(courses, exits, conditions, now).run();
    const table = settle(tallies, Timetable.empty(), { now, weight, afresh: true });
    const { values } = table;
    const cells = new NumberList();
    const keep = (segment: number, minute: number, cell: number) => {
      if (values[cell + QUEUE_MS] < LEAST_QUEUE_MS) return;
      const figures = [values[cell + QUEUE_MS], values[cell + SERVICE_MS], FLOW_PARTS * values[cell + FLOW]];
      for (const number of [segment, minute, ...figures]) cells.push(number);
    };
    table.forEach(keep, minuteOf(hour * HOUR_MS));
    this.#cells.set(hour, cells);
  }

  /** Writes what lies beyond a reach into a timetable. Where two simulations overlap, the longer queue holds. */
  addTo(table: Timetable, reach: number, now: number): void {
    for (const [hour, { items, size }] of this.#cells) {
      if (hour * HOUR_MS < now) this.#cells.delete(hour);
      if ((hour + 1) * HOUR_MS <= reach) continue;
      for (let kept = 0; kept < size; kept += KEPT) {
        if (items[kept + 1] * MINUTE_MS < reach) continue;
        const cell = table.open(items[kept], items[kept + 1]);
        if (table.values[cell + QUEUE_MS] > items[kept + 2]) continue;
        table.values[cell + QUEUE_MS] = items[kept + 2];
        table.values[cell + SERVICE_MS] = items[kept + 3];
        table.values[cell + FLOW] = items[kept + 4] / FLOW_PARTS;
        table.keepOrderAfter(items[kept], items[kept + 1]);
      }
    }
  }
}
