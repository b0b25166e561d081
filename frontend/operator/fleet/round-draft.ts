/** Between a round as it is typed and as it is booked. */
import type { Leg } from "../../../backend/protocol/rounds.ts";
import type { LocalTime } from "../local-time.ts";
import { DAY_MS, HOUR_MS } from "../wording.ts";
import type { Spot } from "./place-search.tsx";
import type { StopDraft } from "./stop-fields.tsx";

const USUAL_MINUTES = "5";
/** A time of day that is this long before the departure is the next day's. A nearer one has just been missed. */
const PASSED_MS = 6 * HOUR_MS;

let made = 0;

export const newStop = (spot: Spot): StopDraft => ({
  ...spot,
  key: ++made,
  minutes: USUAL_MINUTES,
  notBefore: "",
  dueBy: "",
});

export function draftOf(
  { position, radiusM, name, address, reference, dwellS = 0, notBefore, dueBy }: Leg,
  time: LocalTime,
): StopDraft {
  const typed = (at?: string) => (at ? time.minute(Date.parse(at)) : "");
  return {
    ...newStop({ position, radiusM, name }),
    minutes: String(Number((dwellS / 60).toFixed(2))),
    notBefore: typed(notBefore),
    dueBy: typed(dueBy),
    booked: { notBefore, dueBy, address, reference },
  };
}

/** The fields of a booking, or of a `replan`, for one stop or more. */
export function stopsToBook(stops: StopDraft[], departAt: number, time: LocalTime) {
  function timeOf(typed: string, booked?: string): string | number | undefined {
    if (booked && time.minute(Date.parse(booked)) === typed) return booked;
    const onDayOf = (at: number) => time.read(`${time.field(at).slice(0, 10)}T${typed}`, departAt);
    const sameDay = onDayOf(departAt);
    return sameDay !== undefined && sameDay < departAt - PASSED_MS ? onDayOf(departAt + DAY_MS) : sameDay;
  }
  const all = stops.map(({ position, radiusM, name, minutes, notBefore, dueBy, booked }) => ({
    position,
    radiusM,
    name: name?.trim() || undefined,
    address: booked?.address,
    reference: booked?.reference,
    dwellS: Math.round(60 * Number(minutes)) || undefined,
    notBefore: timeOf(notBefore, booked?.notBefore),
    dueBy: timeOf(dueBy, booked?.dueBy),
  }));
  const { position, ...end } = all[all.length - 1];
  // The form has no stay for a new end, but a sheet's last delivery keeps its window.
  const lastStop = stops[stops.length - 1].booked ? end : { radiusM: end.radiusM, name: end.name, dueBy: end.dueBy };
  return { via: all.slice(0, -1), destination: position, lastStop };
}
