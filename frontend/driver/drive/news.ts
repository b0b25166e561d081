import type { Incident } from "../../../backend/protocol/incidents.ts";
import type { Trip } from "../../../backend/protocol/trips.ts";
import type { Locale } from "../wording/locale.ts";

/** Less than this would be written as no minutes at all. */
const LEAST_S = 45;

/** Why the server changed the plan, and what came of it. Nothing, if a driver would not notice the change. */
export function newsOf(
  { advice, blockedBy, noRoute, reason }: Pick<Trip, "advice" | "blockedBy" | "noRoute" | "reason">,
  effect: Incident["effect"] | undefined,
  { say, duration }: Locale,
): string | undefined {
  const { rerouted = false, savedS = 0, laterS = 0 } = advice ?? {};
  const shift = say(laterS > 0 ? "later" : "earlier", { time: duration(Math.abs(laterS)) });
  const shifted = Math.abs(laterS) >= LEAST_S;
  if (blockedBy ?? noRoute) return [say("closureAhead"), say("noWayRound"), ...(shifted ? [shift] : [])].join("; ");
  if (!rerouted && !shifted) return undefined;

  if (reason === "map") return [...(rerouted ? [say("newRoute")] : []), ...(shifted ? [shift] : [])].join("; ");

  const eased = laterS < 0 && !(rerouted && savedS > 0);
  const incident = effect === "closed" ? "closureAhead" : "incidentAhead";
  const cause = say(eased ? "roadClearer" : reason === "incident" ? incident : "trafficAhead");
  if (!rerouted) return `${cause}; ${shift}`;
  if (savedS >= LEAST_S) return `${cause}; ${say("faster", { time: duration(savedS) })}`;
  return [cause, say("newRoute"), ...(shifted ? [shift] : [])].join("; ");
}
