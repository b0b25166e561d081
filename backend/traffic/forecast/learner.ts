import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { DELAYS_MS, sharedDelayMs } from "../../../routing/graph/turn-delay.ts";
import type { Network } from "../../trips/situation.ts";
import type { Stretch } from "../../trips/stretches.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import { DOUBT, doubtMsOf, LEAST_SIGNAL_MS } from "./doubt.ts";
import type { Forecast } from "./forecast.ts";
import { ANY_HOUR, CITY_CELLS, CRUISE_SHARE, SIGNAL_MS, TURN_SHARE } from "./knowledge.ts";
import { FLOW, minuteOf, SERVICE_MS } from "./timetable.ts";

/** The share of a segment's doubt that belongs to the hour of the week. It never shrinks, since traffic changes. */
const HOURLY_SHARE = 0.15;
/** What doubt is left however much has been seen, for the same reason. */
const LEAST_DOUBT = 0.1;
/** What chance alone does to one drive: the driver's own pace, the luck of each signal, and when a report is sent. */
export const CHANCE = { paceShare: 0.08, signalMs: 11_000, queueShare: 0.5, reportMs: 5000 };
/** A surprise of more standard deviations than this is a hold-up or a coffee, and teaches no more than this would. */
const MOST_SURPRISE = 2.5;
/** How much a fully loaded exit's queue is taken to depend on its service, even while the forecast has none there. */
const FORMING_QUEUE_MS = 20_000;
const MOST_SERVICE_LOG = 1.2;
const MOST_EXTRA_MS = 15 * MINUTE_MS;

/** One unknown, how much the drive's time depends on it, and how to correct it. */
interface Suspect {
  variance: number;
  leverage: number;
  correct: (change: number, explainedShare: number) => void;
}

/**
 * Learns what is typical from how long drives took. A report gives one time for many segments, so the surprise is
 * shared out among all that could explain it, each by its doubt: a Kalman filter that keeps only the variances.
 */
export class Learner {
  readonly #forecast: Forecast;
  readonly #network: Network;
  /** By segment, and then for the city's cells: the share of the first doubt that has been resolved. */
  readonly #resolved: { extra: Float32Array; service: Float32Array; city: Float64Array };

  constructor(forecast: Forecast, network: Network) {
    const { segmentRoom } = forecast.conditions.graph;
    this.#forecast = forecast;
    this.#network = network;
    this.#resolved = {
      extra: new Float32Array(segmentRoom),
      service: new Float32Array(segmentRoom),
      city: new Float64Array(CITY_CELLS),
    };
  }

  /**
   * Takes in that a drive, whose own times are ignored, began at `from` and ended at `to`, give or take `vaguenessMs`.
   * Returns how much longer that is than the forecast would have said.
   */
  learn(drive: readonly Stretch[], from: number, to: number, vaguenessMs = 0): number {
    const forecast = this.#forecast;
    const { graph } = forecast.conditions;
    const suspects: Suspect[] = [];
    let [time, cruiseMs, turnsMs, signals, chance] = [from, 0, 0, 0, CHANCE.reportMs ** 2 + vaguenessMs ** 2];
    for (const [index, { segment, fromM, toM }] of drive.entries()) {
      const share = toM > fromM ? (toM - fromM) / graph.lengthOf(segment) : 0;
      const next = drive.at(index + 1)?.segment ?? segment;
      const queueMs = forecast.queueMs(segment, time);
      if (share > 0) suspects.push(...this.#suspectsOn(segment, time, share, queueMs));
      cruiseMs += graph.freeFlowMsOf(segment) * share;
      if (graph.hasSignal(segment)) signals += share;
      chance += (CHANCE.queueShare * share * (queueMs + forecast.knowledge.holdUpMs(segment, time))) ** 2;
      const turnMs = next === segment ? 0 : this.#network.turnDelayMs(segment, next);
      turnsMs += Math.max(0, turnMs - sharedDelayMs(turnMs, 0) - (graph.hasSignal(segment) ? DELAYS_MS.signal : 0));
      time += forecast.travelTime(segment, time) * share + sharedDelayMs(turnMs, forecast.turnShare);
    }
    chance += (CHANCE.paceShare * cruiseMs) ** 2 + signals * CHANCE.signalMs ** 2;
    const { city } = forecast.knowledge.data;
    suspects.push(
      suspectIn(city, this.#resolved.city, CRUISE_SHARE, DOUBT.cruiseShare, cruiseMs, [0, 2]),
      suspectIn(city, this.#resolved.city, SIGNAL_MS, DOUBT.signalMs, signals, [LEAST_SIGNAL_MS, MINUTE_MS]),
      suspectIn(city, this.#resolved.city, TURN_SHARE, DOUBT.turnShare, turnsMs, [-0.7, 0]),
    );

    const total = suspects.reduce((sum, { variance, leverage }) => sum + variance * leverage ** 2, chance);
    const mostMs = MOST_SURPRISE * Math.sqrt(total);
    const surpriseMs = Math.min(mostMs, Math.max(-mostMs, to - time));
    for (const { variance, leverage, correct } of suspects) {
      correct((variance * leverage * surpriseMs) / total, (variance * leverage ** 2) / total);
    }
    return to - time;
  }

  #suspectsOn(segment: SegmentIndex, time: number, share: number, queueMs: number): Suspect[] {
    const { knowledge, conditions, timetable } = this.#forecast;
    const { graph } = conditions;
    const [always, hourly] = [ANY_HOUR, knowledge.weekHourOf(time)].map((hour) => knowledge.typicalOf(hour));
    const doubtMs = doubtMsOf(graph, segment);
    const cell = timetable.find(segment, minuteOf(time));
    const load = Math.min(1, (timetable.values[cell + FLOW] * timetable.values[cell + SERVICE_MS]) / MINUTE_MS);
    // A queue grows faster than the service that causes it, and one that the forecast lacks may be about to form.
    const serviceLeverage = share * (2 * queueMs + load ** 2 * FORMING_QUEUE_MS);
    // No time is forecast below free flow, so there is no use in learning far below it.
    const extraRange = [-doubtMs, MOST_EXTRA_MS];
    const serviceRange = [-MOST_SERVICE_LOG / 2, MOST_SERVICE_LOG];
    const hourShare = Math.sqrt(HOURLY_SHARE);
    return [
      suspectIn(always.extraMs, this.#resolved.extra, segment, doubtMs, share, extraRange),
      suspectIn(hourly.extraMs, undefined, segment, doubtMs * hourShare, share, extraRange),
      suspectIn(always.service, this.#resolved.service, segment, DOUBT.service, serviceLeverage, serviceRange),
      suspectIn(hourly.service, undefined, segment, DOUBT.service * hourShare, serviceLeverage, serviceRange),
    ];
  }
}

function suspectIn(
  values: Float32Array | Float64Array,
  resolved: Float32Array | Float64Array | undefined,
  cell: number,
  doubt: number,
  leverage: number,
  [least, most]: number[],
): Suspect {
  const left = 1 - (resolved?.[cell] ?? 0);
  return {
    variance: doubt ** 2 * left,
    leverage,
    correct(change, explainedShare) {
      values[cell] = Math.min(most, Math.max(least, values[cell] + change));
      if (resolved) resolved[cell] = 1 - Math.max(LEAST_DOUBT ** 2, left * (1 - explainedShare));
    },
  };
}
