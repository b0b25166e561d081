/** What the forecast expects of one route: how much it loses, where and why, and how sure its arrival is. */
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Situation } from "../../trips/situation.ts";
import { inTraffic, timed } from "../../trips/timing.ts";
import type { Trip } from "../../trips/trip.ts";
import type { Forecast } from "./forecast.ts";
import { CHANCE } from "./learner.ts";

export type Cause = "queue" | "incident" | "typical" | "observed";

/** The time lost along one road, with the segment of it where most is. */
export interface Delay {
  segment: SegmentIndex;
  delayMs: number;
  cause: Cause;
  incident?: string;
}

export interface Explanation {
  delayMs: number;
  /** The worst first. */
  delays: Delay[];
  earliest: number;
  latest: number;
}

const NOTABLE_MS = 5000;
const MOST_DELAYS = 10;
/** In standard deviations, so as to hold about four arrivals in five. A drive has more room to be late than early. */
const RANGE = { early: 1.3, late: 1.9 };

export function causeOf(segment: SegmentIndex, time: number, forecast: Forecast): Pick<Delay, "cause" | "incident"> {
  const { knowledge, conditions } = forecast;
  const incident = conditions.restrictions.hindranceAt(segment, time)?.id;
  if (incident !== undefined) return { cause: "incident", incident };
  const measuredMs = knowledge.measuredMs(segment, time) - conditions.graph.freeFlowMsOf(segment);
  const parts: [Cause, number][] = [
    ["queue", forecast.queueMs(segment, time) + (conditions.background?.delayMs(segment, time) ?? 0)],
    ["observed", Math.max(measuredMs, knowledge.holdUpMs(segment, time))],
    ["typical", knowledge.typicalMs(segment, time)],
  ];
  return { cause: parts.reduce((most, part) => (part[1] > most[1] ? part : most))[0] };
}

export function explain({ plan, controls }: Trip, forecast: Forecast, situation: Situation): Explanation {
  const { graph, restrictions } = forecast.conditions;
  const spans = plan.drive(situation.network);
  const drive = timed(spans, plan.departAt, inTraffic(controls), situation);
  const travelTime = (segment: SegmentIndex) => graph.freeFlowMsOf(segment) + forecast.knowledge.signalMs(segment);
  const emptyRoads = { travelTime, turnShare: forecast.turnShare, harmMs: () => 0, closures: new Map() };
  const free = timed(spans, plan.departAt, inTraffic(controls), { ...situation, outlook: emptyRoads });
  const roads: (Delay & { mostMs: number })[] = [];
  let [signals, queueVariance] = [0, 0];
  drive.forEach(({ segment, enterAt, exitAt }, index) => {
    const delayMs = Math.max(0, exitAt - enterAt - (free[index].exitAt - free[index].enterAt));
    const awaited = restrictions.closures.get(drive.at(index + 1)?.segment ?? -1)?.find(({ end }) => end === exitAt);
    const cause = awaited ? { cause: "incident" as const, incident: awaited.id } : causeOf(segment, enterAt, forecast);
    if (graph.hasSignal(segment)) signals++;
    if (!awaited) queueVariance += (CHANCE.queueShare * delayMs) ** 2;

    const last = roads.at(-1);
    const name = graph.nameOf(segment);
    if (!last || name === "" || name !== graph.nameOf(last.segment))
      roads.push({ segment, delayMs, mostMs: delayMs, ...cause });
    else if (delayMs <= last.mostMs) last.delayMs += delayMs;
    else roads[roads.length - 1] = { segment, delayMs: last.delayMs + delayMs, mostMs: delayMs, ...cause };
  });

  const freeMs = free.reduce((sum, { parked, enterAt, exitAt }) => (parked ? sum : sum + exitAt - enterAt), 0);
  const spreadMs = Math.sqrt((CHANCE.paceShare * freeMs) ** 2 + signals * CHANCE.signalMs ** 2 + queueVariance);
  return {
    delayMs: roads.reduce((sum, { delayMs }) => sum + delayMs, 0),
    delays: roads
      .filter(({ delayMs }) => delayMs >= NOTABLE_MS)
      .sort((a, b) => b.delayMs - a.delayMs)
      .slice(0, MOST_DELAYS),
    earliest: Math.max(plan.departAt, Math.round(plan.arriveAt - RANGE.early * spreadMs)),
    latest: Math.round(plan.arriveAt + RANGE.late * spreadMs),
  };
}
