import type { Incident } from "../../../backend/protocol/incidents.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import type { Network } from "../../map/network.ts";
import { momentOf, type LocalTime } from "../local-time.ts";
import { bound, counted, UNNAMED } from "../wording.ts";

export const EFFECTS = { closed: "Closed", lanes: "Lanes lost", capacity: "Less capacity", speed: "Lower limit" };

export function roadsOf(names: string[]): string {
  const [first = UNNAMED, ...others] = new Set(names.map(roadLabel).filter(Boolean));
  return others.length > 1 ? `${first} and ${others.length} other roads` : [first, ...others].join(" and ");
}

export function extentOf(ids: string[], network: Network): string {
  const segments = new Set(network.indexesOf(ids));
  const twoWay = [...segments].some((segment) => segments.has(network.opposites[segment]));
  const bounds = new Set([...segments].map((segment) => bound(network.headingOf(segment))));
  const direction = twoWay ? "both directions" : bounds.size === 1 ? [...bounds][0] : undefined;
  return [counted(ids.length, "segment"), direction].filter(Boolean).join(", ");
}

export function effectOf({
  effect,
  lanesLost = 0,
  capacityShare = 1,
  kmh,
}: Pick<Incident, "effect" | "lanesLost" | "capacityShare" | "kmh">): string {
  return {
    closed: "Closed",
    lanes: `${counted(lanesLost, "lane")} lost`,
    capacity: `${Math.round(100 * capacityShare)} % of capacity`,
    speed: `Limit ${kmh} km/h`,
  }[effect];
}

export function periodOf({ start, end, status }: Incident, now: number, time: LocalTime): string {
  const from = momentOf(start, now, time);
  return end ? `${from} to ${momentOf(end, now, time)}` : `${status === "planned" ? "from" : "since"} ${from}`;
}
