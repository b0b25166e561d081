import { Refusal } from "../../api/requests.ts";
import type { Step } from "../drive/guidance.ts";
import { localeOf } from "./locale.ts";

export const locale = localeOf(navigator.languages);
export const { say, distance, duration, time } = locale;

/** Steps come in more languages than the app's own words. */
export const inOneLanguage = locale.tag.split("-")[0] === locale.language;

/** The server words the last step as if it were done, which is wrong while it is still ahead. */
export function sayStep({ type, text }: Step): string {
  return type === "arrive" && inOneLanguage ? say("reachDestination") : text;
}

const REFUSALS = {
  "off-map": "offMap",
  "no-route": "noRoute",
  "in-the-past": "timePassed",
  "too-far-ahead": "tooFarAhead",
  "trip-ended": "tripEnded",
  unauthorized: "keyUnknown",
} as const;

/** The server's own sentence, in English, is the last resort. */
export function sayFailure(error: unknown): string {
  if (!(error instanceof Refusal)) return say("unreachable");
  const { code, detail } = error.problem;
  if (error.retryAfterMs > 0) return say("busy", { time: duration(error.retryAfterMs / 1000) });
  return code in REFUSALS ? say(REFUSALS[code as keyof typeof REFUSALS]) : say("refused", { detail });
}
