import type { Change } from "../../../backend/protocol/insight.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import type { Status } from "../../../backend/protocol/trips.ts";
import type { Tone } from "../desk.ts";
import type { IconName } from "../kit/index.ts";
import { distance, duration } from "../wording.ts";

interface Reason {
  name: string;
  icon: IconName;
  tone: Tone;
}

const REASONS: Record<string, Reason | undefined> = {
  declared: { name: "Booked", icon: "plus", tone: "neutral" },
  replan: { name: "Changed plan", icon: "edit", tone: "accent" },
  "off-route": { name: "Left the route", icon: "route", tone: "accent" },
  progress: { name: "Off schedule", icon: "clock", tone: "neutral" },
  stopped: { name: "Stopped", icon: "pause", tone: "warning" },
  "still-stopped": { name: "Still stopped", icon: "pause", tone: "warning" },
  resumed: { name: "Went on", icon: "play", tone: "good" },
  reached: { name: "Reached a stop", icon: "pause", tone: "good" },
  done: { name: "Left a stop", icon: "play", tone: "good" },
  skipped: { name: "Skipped a stop", icon: "close", tone: "warning" },
  arrived: { name: "Arrived", icon: "check", tone: "good" },
  cancelled: { name: "Cancelled", icon: "close", tone: "neutral" },
  lost: { name: "Lost", icon: "offline", tone: "danger" },
  forecast: { name: "Revised by the forecast", icon: "chart", tone: "forecast" },
  incident: { name: "Revised for an incident", icon: "cone", tone: "danger" },
  map: { name: "Revised for a change to the map", icon: "route", tone: "warning" },
};

export const STATUSES: Record<Status, { name: string; tone: Tone }> = {
  planned: { name: "Planned", tone: "forecast" },
  driving: { name: "Driving", tone: "accent" },
  stopped: { name: "Stopped", tone: "warning" },
  arrived: { name: "Arrived", tone: "good" },
  cancelled: { name: "Cancelled", tone: "neutral" },
  lost: { name: "Lost", tone: "danger" },
};

export function reasonOf(reason: string): Reason {
  return REASONS[reason] ?? { name: reason, icon: "info", tone: "neutral" };
}

/** A trip that was given up ends sooner, but does not arrive sooner. */
export const isGivenUp = (reason: string) => reason === "cancelled" || reason === "lost";

export function shift(seconds: number): string {
  return seconds === 0 ? "±0 s" : `${seconds > 0 ? "+" : "−"}${duration(Math.abs(seconds) * 1000)}`;
}

/** The longest of the named roads, in the order of driving. */
function roadsOf(parts: Change["left"], most: number): string {
  const named = parts.filter(({ name }) => name);
  const longest = named.toSorted((one, other) => other.distanceM - one.distanceM).slice(0, most);
  const names = named.filter((part) => longest.includes(part)).map(({ name }) => roadLabel(name));
  const more = named.length - names.length;
  return `${names.join(", ") || "unnamed roads"}${more > 0 ? ` and ${more} more` : ""}`;
}

/** What a revision did to the route, naming at most so many roads on each side. */
export function routeChange(reason: string, { left, joined, longerM }: Change, most: number): string {
  if (isGivenUp(reason)) return longerM < 0 ? `Frees ${distance(-longerM)} of road` : "Frees no road";
  if (left.length === 0) return joined.length === 0 ? "Same route" : `Adds ${roadsOf(joined, most)}`;
  return `Leaves ${joined.length === 0 ? "out " : ""}${roadsOf(left, most)}${joined.length > 0 ? ` for ${roadsOf(joined, most)}` : ""}`;
}
