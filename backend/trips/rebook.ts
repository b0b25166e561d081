/** A round's stops after a dispatcher has sent a new list of them. */
import { Problem } from "../protocol/problem.ts";
import type { Via } from "../protocol/rounds.ts";
import { asStop, callOf, isRound, isSettled } from "./round.ts";
import type { Controls } from "./trip.ts";

/** With those that it has passed or skipped, which would otherwise pile up without end. */
const MOST_STOPS = 500;

export interface Rebooked {
  controls: Controls;
  viasPassed: number;
  /** What a stop is numbered now. Undefined for one that was taken off the round. */
  renumbered: (number: number) => number | undefined;
}

export function isSameStop(one: Via, other: Via): boolean {
  const [a, b] = [asStop(one), asStop(other)];
  return a.name === b.name && a.position[0] === b.position[0] && a.position[1] === b.position[1];
}

/**
 * How many of the stops given are only the last ones passed, named again: a client may send the list back whole, or
 * from the stop that the vehicle is at. A stop that was skipped and is named on its own is booked anew.
 */
function countRepeated(before: Controls, given: Via[], viasPassed: number): number {
  for (let count = Math.min(viasPassed, given.length); count > 0; count--) {
    const first = viasPassed - count;
    const repeats = given.slice(0, count).every((via, index) => isSameStop(via, before.via[first + index]));
    const isWhole = first === 0 && given.length >= before.via.length;
    if (repeats && (isWhole || callOf(before, first + 1).skippedAt === undefined)) return count;
  }
  return 0;
}

/** What is passed or skipped stays, ahead of the stops that are `wanted`. A stop that is named again keeps its record. */
export function rebooked(before: Controls, wanted: Controls, viasPassed: number): Rebooked {
  if (!isRound(wanted)) return { controls: wanted, viasPassed, renumbered: (number) => number };
  const sameEnd = isSameStop(before.destination, wanted.destination);
  const end = sameEnd ? callOf(before, before.via.length + 1) : {};
  const old = before.via.map((via, index) => ({ via, call: callOf(before, index + 1), number: index + 1 }));
  if (wanted.via === before.via) {
    const calls = [...old.map(({ call }) => call), end];
    return { controls: { ...wanted, calls }, viasPassed, renumbered: (number) => number };
  }

  const repeated = countRepeated(before, wanted.via, viasPassed);
  const passed = old.splice(0, viasPassed);
  wanted.via.slice(0, repeated).forEach((via, index) => (passed[viasPassed - repeated + index].via = via));
  const isWhole = repeated === viasPassed && wanted.via.length >= before.via.length;
  const ahead = wanted.via.slice(repeated).map((via) => {
    const index = old.findIndex((one) => isSameStop(one.via, via) && (isWhole || one.call.skippedAt === undefined));
    return index < 0 ? { via, call: {}, number: 0 } : { ...old.splice(index, 1)[0], via };
  });
  const behind = [...passed, ...old.filter(({ call }) => isSettled(call))];
  const stops = [...behind, ...ahead];
  if (stops.length > MOST_STOPS) {
    throw new Problem(
      "too-long",
      `via: with those behind it the round has ${stops.length} stops; the limit is ${MOST_STOPS}`,
    );
  }
  return {
    controls: { ...wanted, via: stops.map(({ via }) => via), calls: [...stops.map(({ call }) => call), end] },
    viasPassed: behind.length,
    renumbered: (number) => stops.findIndex((stop) => stop.number === number) + 1 || undefined,
  };
}
