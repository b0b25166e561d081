/** Forecast against outcome as one table, with a row for each figure. */
import type { Outcome } from "../../protocol/outcome.ts";
import { BYTE_ORDER_MARK, csvLine, type Cell } from "./csv.ts";
import { localText } from "./local-text.ts";

const COLUMNS = ["section", "name", "measure", "forecast", "outcome", "difference"];

type Both<Value> = { forecast: Value | null; outcome: Value | null };

export function* outcomeCsv(
  { crowd, from, to, knownAt, final, totals, trips, roads, steps }: Outcome,
  local: (time: number) => number,
  decimal: "point" | "comma",
): Iterable<string> {
  const line = (...cells: Cell[]) => csvLine(cells, decimal);
  const timeOf = (text: string | null) => localText(text ?? undefined, local);
  const amounts = ({ forecast, outcome }: Both<number>) => [
    forecast,
    outcome,
    forecast === null || outcome === null ? null : Math.round(10 * (outcome - forecast)) / 10,
  ];
  const times = ({ forecast, outcome }: Both<string>) => [
    timeOf(forecast),
    timeOf(outcome),
    forecast && outcome && Math.round((Date.parse(outcome) - Date.parse(forecast)) / 1000),
  ];
  const name = crowd ?? null;

  yield BYTE_ORDER_MARK + line(...COLUMNS);
  yield line("report", name, "from", timeOf(from), timeOf(from), null);
  yield line("report", name, "to", timeOf(to), timeOf(to), null);
  yield line("report", name, "known_at", timeOf(knownAt), null, null);
  yield line("report", name, "final", null, final, null);
  yield line("totals", name, "trips", ...amounts(totals.trips));
  yield line("totals", name, "lost_vehicle_s", ...amounts(totals.lostVehicleS));
  yield line("totals", name, "peak_vehicles", ...amounts(totals.peakVehicles));
  yield line("totals", name, "mean_trip_s", ...amounts(totals.meanTripS));
  yield line("totals", name, "slow_trip_s", ...amounts(totals.slowTripS));
  yield line("totals", name, "last_arrival", ...times(totals.lastArriveAt));
  const { onTime, medianErrorS, ...counts } = trips;
  for (const [measure, value] of Object.entries({ ...counts, on_time: onTime, median_error_s: medianErrorS }))
    yield line("trips", name, measure, null, value, null);
  for (const { name: road, vehicles, lostVehicleS, jam } of roads) {
    yield line("road", road, "vehicles", ...amounts(vehicles));
    yield line("road", road, "lost_vehicle_s", ...amounts(lostVehicleS));
    for (const edge of jam.forecast || jam.outcome ? (["start", "end"] as const) : []) {
      const edges = { forecast: jam.forecast?.[edge] ?? null, outcome: jam.outcome?.[edge] ?? null };
      yield line("road", road, `jam_${edge}`, ...times(edges));
    }
  }
  for (const { start, vehicles } of steps) yield line("step", timeOf(start), "vehicles", ...amounts(vehicles));
}
