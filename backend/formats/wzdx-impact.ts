/** What a WZDx road event does to traffic. */
import { z } from "zod";
import type { Effect } from "../traffic/incidents/incident.ts";

/** Each direction has the one lane for half the time, less what it takes to clear it. An estimate. */
const ALTERNATING: Effect = { effect: "capacity", capacityShare: 0.4 };
const KM_PER_MILE = 1.609344;

/** Feeds differ from the specification in case and in what they put between words. */
export const Term = z.string().transform((term) =>
  term
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, "-"),
);
const Amount = z.preprocess((given) => (typeof given === "string" ? Number(given) : given), z.number().min(0));

export const Impact = z.object({
  vehicle_impact: Term.nullish(),
  lanes: z.array(z.object({ status: Term.nullish(), type: Term.nullish() })).nullish(),
  reduced_speed_limit_kph: Amount.nullish(),
  /** Before version 4. It has no unit there, and is the number on an American sign. */
  reduced_speed_limit: Amount.nullish(),
});
type Impact = z.output<typeof Impact>;

/** The statuses of the lanes that carry the road's traffic. A ramp's count only if the event has no other. */
function statusesOf({ lanes }: Impact): string[] {
  const driven = (lanes ?? []).filter(({ type }) => !/shoulder|sidewalk|bike|parking|median|turn/.test(type ?? ""));
  const through = driven.filter(({ type }) => !/exit|entrance/.test(type ?? ""));
  return (through.length > 0 ? through : driven).map(({ status }) => status ?? "open");
}

export function laneEffectOf(event: Impact): Effect | undefined {
  const impact = event.vehicle_impact ?? "unknown";
  if (impact === "all-lanes-closed") return { effect: "closed" };
  if (impact.startsWith("all-lanes-open")) return undefined;
  const statuses = statusesOf(event);
  if ([impact, ...statuses].some((term) => /^(alternating|flagging|temporary-traffic-signal)/.test(term))) {
    return ALTERNATING;
  }
  const someClosed = impact.startsWith("some-lanes-closed");
  if (!someClosed && statuses.length > 0 && statuses.every((status) => status === "closed"))
    return { effect: "closed" };
  const lanesLost = event.lanes?.length
    ? statuses.filter((status) => status === "closed" || status.startsWith("merge")).length
    : Number(someClosed);
  return lanesLost > 0 ? { effect: "lanes", lanesLost } : undefined;
}

/** Feeds write a limit of 0 for none. */
export function speedEffectOf(event: Impact): Effect | undefined {
  const kmh = event.reduced_speed_limit_kph ?? (event.reduced_speed_limit ?? 0) * KM_PER_MILE;
  return kmh >= 1 ? { effect: "speed", kmh: Math.round(kmh * 10) / 10 } : undefined;
}
