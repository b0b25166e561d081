import type { Leg } from "../../../backend/protocol/rounds.ts";
import type { TripSummary } from "../../../backend/protocol/trips.ts";
import type { Letter } from "../drive/outbox.ts";

/** A stop as its driver sees it. The server takes one to be done when its time has passed, and the phone does not. */
export interface Stop extends Leg {
  leg: number;
  isLast: boolean;
  progress: "ahead" | "at" | "done" | "skipped";
}

/** Stays the same when the dispatcher's change gives the stop another index. */
export const keyOfStop = ({ plannedArriveAt, position, name }: Leg) => [plannedArriveAt, position, name].join();

export const isOpen = ({ progress }: Stop) => progress === "ahead" || progress === "at";

/** What the driver has said counts at once, though it may still be `waiting` for a network. */
export function stopsOf(
  trip: Pick<TripSummary, "id" | "reason"> & { legs: Leg[] },
  waiting: readonly Letter[],
): Stop[] {
  const letters = waiting.filter((letter) => letter.trip === trip.id);
  const isOver = trip.reason === "arrived" || letters.some(({ body }) => body.kind === "arrived");
  const stops = trip.legs.map((leg, index): Stop => {
    const said = letters.filter(({ stop }) => stop === keyOfStop(leg)).map(({ body }) => body.kind);
    const progress =
      leg.state === "skipped" || said.includes("skipped")
        ? "skipped"
        : leg.departure === "reported" || said.includes("done") || isOver
          ? "done"
          : leg.arrival === "reported" || said.includes("reached")
            ? "at"
            : "ahead";
    return { ...leg, leg: index, isLast: index === trip.legs.length - 1, progress };
  });
  // Those that were driven past without a word are behind a vehicle that has been seen at a later one.
  const lastSeen = stops.findLastIndex(({ arrival }) => arrival === "reported");
  return stops.map((stop) =>
    stop.leg < lastSeen && stop.state === "done" && isOpen(stop) ? { ...stop, progress: "done" } : stop,
  );
}

export const nextOf = (stops: Stop[]) => stops.find(({ progress }) => progress === "at") ?? stops.find(isOpen);
