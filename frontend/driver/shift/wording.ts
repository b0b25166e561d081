import { duration, say, time } from "../wording/phone-locale.ts";
import type { Stop } from "./stops.ts";

export const nameOf = ({ name, leg }: Stop) => name ?? say("stopNumber", { number: String(leg + 1) });

export const particularsOf = ({ address, reference }: Stop) => [address, reference].filter(Boolean).join(" · ");

export const latenessOf = ({ lateS }: Stop) => (lateS > 0 ? say("lateBy", { time: duration(lateS) }) : undefined);

export function windowOf({ notBefore, dueBy }: Stop, now: number): string | undefined {
  if (notBefore && dueBy) return `${time(notBefore, now)} – ${time(dueBy)}`;
  if (dueBy) return say("dueBy", { at: time(dueBy, now) });
  return notBefore && say("notBefore", { at: time(notBefore, now) });
}
