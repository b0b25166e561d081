/** The operators that take rows one at a time and leave their lifetimes alone. */
import type { Operator } from "../operator.ts";
import { recast, stateless } from "./stateless.ts";

export function filter<Payload>(test: (payload: Payload) => boolean): Operator<Payload, Payload> {
  return stateless((change, changes) => test(change.payload) && changes.push(change));
}

/** `map` may read the row's start, which never moves, but not its end. */
export function project<In, Out>(map: (payload: In, start: number) => Out): Operator<In, Out> {
  return stateless((change, changes) => changes.push(recast(change, change.id, map(change.payload, change.start))));
}

/** Makes any number of rows of each. */
export function expand<In, Out>(map: (payload: In) => readonly Out[]): Operator<In, Out> {
  return stateless((change, changes) => {
    map(change.payload).forEach((payload, index) => changes.push(recast(change, `${change.id}#${index}`, payload)));
  });
}

export function union<Payload>(): Operator<Payload, Payload> {
  return stateless((change, changes, input) => changes.push(recast(change, `${input}/${change.id}`, change.payload)));
}

/** An id's place in `[0, 1)`: FNV-1a, with MurmurHash3's last mixing so that ids that count up are spread evenly. */
export function lotOf(id: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < id.length; index++) hash = Math.imul(hash ^ id.charCodeAt(index), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

/** Keeps a share of the rows, from 0 to 1. The id decides, so a retraction goes where its insertion went. */
export function sample<Payload>(share: number): Operator<Payload, Payload> {
  return stateless((change, changes) => lotOf(change.id) < share && changes.push(change));
}
