import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import { ClockReading, ClockRequest } from "../protocol/clock.ts";
import { Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";

const STORE_PATIENCE_MS = 5000;

const Health = z.object({ status: z.literal("ok") });

export function serviceEndpoints({ clock, dispatcher, journal }: Traffic): Endpoint[] {
  const readClock = () =>
    journal.answer(() => {
      return { now: writeTime(dispatcher.now), finalUntil: writeTime(journal.live.mark.cti), manual: clock.manual };
    });
  return [
    endpoint({ method: "get", path: "/v1/clock", summary: "The server's time", answer: ClockReading }, readClock),
    endpoint(
      {
        method: "put",
        path: "/v1/clock",
        summary: "Move a manual clock forward",
        body: ClockRequest,
        answer: ClockReading,
      },
      ({ body }) => dispatcher.setClock(body.now).then(readClock),
    ),
    endpoint({ method: "get", path: "/healthz", summary: "Whether the process is alive", answer: Health }, () => {
      return { status: "ok" as const };
    }),
    endpoint({ method: "get", path: "/readyz", summary: "Whether it takes writes", answer: Health }, async () => {
      const ready = await Promise.race([journal.check(), setTimeout(STORE_PATIENCE_MS, false, { ref: false })]);
      if (!ready && journal.defers && journal.refusal) throw journal.refusal;
      if (!ready) throw new Problem("unavailable", "the store is not taking writes");
      return { status: "ok" as const };
    }),
  ];
}
