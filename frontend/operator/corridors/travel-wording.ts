import type { TravelTimes } from "../../../backend/protocol/corridors.ts";
import type { Tone } from "../desk.ts";

/** Travel times differ by seconds, which whole minutes would hide. */
export function minutesAndSeconds(seconds: number): string {
  const whole = Math.round(Math.abs(seconds));
  return `${seconds <= -0.5 ? "−" : ""}${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export function toneOf({ travelS, closed }: TravelTimes["steps"][number], freeFlowS: number): Tone | undefined {
  const ratio = closed ? Infinity : (travelS ?? 0) / freeFlowS;
  return ratio >= 2 ? "danger" : ratio >= 1.3 ? "warning" : undefined;
}
