import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Tuple } from "../../cql/catalog.ts";
import type { Change, Row } from "../../stream/events.ts";
import { Groups } from "../../stream/state/groups.ts";
import { Lane } from "../../stream/state/lane.ts";
import { Forecast } from "../../traffic/forecast/forecast.ts";
import { Knowledge, type KnowledgeData } from "../../traffic/forecast/knowledge.ts";
import { NO_PASSES } from "../../traffic/forecast/pass.ts";
import { minuteOf, Timetable, type TimetableData } from "../../traffic/forecast/timetable.ts";
import type { Incident } from "../../traffic/incidents/incident.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import type { Names } from "./names.ts";

export const SPEEDS = "speeds";
const MINUTES_AHEAD = 60;

/** The forecast as it travels between threads. */
export interface ForecastCopy {
  now: number;
  timetable: TimetableData;
  knowledge: KnowledgeData;
  incidents: Incident[];
}

/** The relation `speeds`. The forecast is not in the log, so this is kept from pass to pass, and has no history. */
export class Speeds {
  readonly #names: Names;
  readonly #lanes = new Groups<Lane<Tuple>>();
  #slowed = new Set<SegmentIndex>();

  constructor(names: Names) {
    this.#names = names;
  }

  contents(cti: number): Row<Tuple>[] {
    this.#lanes.forget(cti);
    return this.#lanes.all().flatMap(({ rows }) => rows);
  }

  /** Puts a new forecast in the place of the last, from its time on. */
  update({ now, timetable, knowledge, incidents }: ForecastCopy, cti: number): Change<Tuple>[] {
    const { roads } = this.#names.atlas;
    const forecast = new Forecast(roads, new Knowledge(roads, knowledge), NO_PASSES);
    forecast.timetable = new Timetable(timetable);
    forecast.setIncidents(incidents);
    const from = Math.max(now, cti);

    const suspects = new Set([...this.#slowed, ...incidents.flatMap(({ segments }) => segments)]);
    forecast.timetable.forEach((segment) => suspects.add(segment), minuteOf(from), minuteOf(from) + MINUTES_AHEAD);
    for (let segment = 0; segment < roads.segmentCount; segment++)
      if (forecast.delayMs(segment, from) >= 500) suspects.add(segment);

    const changes: Change<Tuple>[] = [];
    this.#slowed = new Set();
    this.#lanes.forget(cti);
    for (const segment of suspects) {
      const pieces = this.#piecesOf(segment, forecast, from);
      if (pieces.length > 0) this.#slowed.add(segment);
      const make = () => new Lane<Tuple>(this.#names.idOf(segment));
      this.#lanes.update(segment, make, (lane) => lane.rewrite(from, Infinity, pieces, changes));
    }
    return changes;
  }

  #piecesOf(segment: SegmentIndex, forecast: Forecast, from: number) {
    const names = this.#names;
    const { roads } = names.atlas;
    const pieces = [];
    for (let minute = minuteOf(from); minute < minuteOf(from) + MINUTES_AHEAD; minute++) {
      const delayS = Math.round(forecast.delayMs(segment, Math.max(from, minute * MINUTE_MS)) / 1000);
      if (delayS < 1) continue;
      const kmh = Math.round((3600 * roads.lengthOf(segment)) / (roads.freeFlowMsOf(segment) + 1000 * delayS));
      const payload = [names.idOf(segment), names.roadOf(segment), kmh, Number.isFinite(delayS) ? delayS : null];
      pieces.push({ start: Math.max(from, (minute - 0.5) * MINUTE_MS), end: (minute + 0.5) * MINUTE_MS, payload });
    }
    return pieces;
  }
}
