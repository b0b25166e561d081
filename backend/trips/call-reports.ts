/** Which of the reports `reached`, `done` and `skipped` a trip takes. */
import { Problem } from "../protocol/problem.ts";
import type { Report } from "../protocol/trips.ts";
import { callOf } from "./round.ts";
import type { Trip } from "./trip.ts";

const NOTED = { reached: "reachedAt", done: "leftAt", skipped: "skippedAt" } as const;

/** What a report amounts to: to be at the last stop is to have arrived. Undefined if it has been said already. */
export function understood(report: Report, { id, controls, plan, ended }: Trip, now: number): Report | undefined {
  if (!("leg" in report)) return report;
  const { kind, leg, at, seq } = report;
  const last = controls.via.length;
  if (!controls.calls) throw new Problem("invalid-request", `leg: trip "${id}" has no stops`);
  if (leg > last) throw new Problem("invalid-request", `leg: trip "${id}" has only the legs 0 to ${last}`);
  const call = callOf(controls, leg + 1);
  if (call[NOTED[kind]] !== undefined && (kind === "skipped" || call.skippedAt === undefined)) return undefined;
  if (leg < last || kind === "skipped") return report;

  const ahead = [...plan.arrivalsAtVias()].find(([, arriveAt]) => arriveAt > now);
  if (ahead && !ended) {
    throw new Problem(
      "out-of-turn",
      `leg: the last stop ends the round, and leg ${ahead[0] - 1} is neither done nor skipped`,
    );
  }
  return { kind: "arrived", at, seq };
}
