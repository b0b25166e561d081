/** Planned against actual, a row for each stop. */
import type { Leg } from "../../protocol/rounds.ts";
import type { TripSummary } from "../../protocol/trips.ts";
import { csvOf, type Cell } from "./csv.ts";
import { localText } from "./local-text.ts";

const COLUMNS = [
  "fleet",
  "vehicle",
  "trip",
  "trip_status",
  "stop",
  "name",
  "address",
  "reference",
  "lon",
  "lat",
  "state",
  "not_before",
  "due_by",
  "planned_arrival",
  "arrival",
  "arrival_is",
  "departure",
  "departure_is",
  "after_plan_s",
  "late_s",
] as const;

export function stopsCsv(
  trips: AsyncIterable<TripSummary & { legs: Leg[] }>,
  local: (time: number) => number,
  decimal: "point" | "comma",
): AsyncIterable<string> {
  async function* rows(): AsyncIterable<Record<(typeof COLUMNS)[number], Cell>> {
    for await (const { fleet, vehicle, id, status, legs } of trips) {
      for (const [index, leg] of legs.entries()) {
        const isMissed = leg.state === "skipped" && leg.arrival !== "reported";
        const visited = (cell: Cell) => (isMissed ? null : cell);
        yield {
          fleet: fleet ?? null,
          vehicle: vehicle?.id ?? null,
          trip: id,
          trip_status: status,
          stop: index + 1,
          name: leg.name ?? null,
          address: leg.address ?? null,
          reference: leg.reference ?? null,
          lon: leg.position[0],
          lat: leg.position[1],
          state: leg.state,
          not_before: localText(leg.notBefore, local),
          due_by: localText(leg.dueBy, local),
          planned_arrival: localText(leg.plannedArriveAt, local),
          arrival: visited(localText(leg.arriveAt, local)),
          arrival_is: visited(leg.arrival),
          departure: visited(localText(leg.departAt, local)),
          departure_is: visited(leg.departure),
          after_plan_s: visited(Math.round((Date.parse(leg.arriveAt) - Date.parse(leg.plannedArriveAt)) / 1000)),
          late_s: visited(Math.round(leg.lateS)),
        };
      }
    }
  }
  return csvOf(COLUMNS, rows(), decimal);
}
