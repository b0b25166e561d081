import type { Position } from "../../../routing/graph/geo.ts";
import type { Settings } from "../../protocol/corrections.ts";

/** A segment as the log names it. By its shape it is found on a map that has lost its id. */
export interface Shape {
  id: string;
  name: string;
  line: Position[];
}

/** One revision of what an operator knows better than the map. It holds no index, and so is the same on any map. */
export interface Correction extends Settings {
  id: string;
  revision: number;
  knownAt: number;
  /** Of this revision in the log. Where two corrections set one thing, the later holds. */
  position: number;
  description?: string;
  /** For a banned turn, the segment that it leaves and the one that it enters. */
  shapes: Shape[];
  bansTurn?: true;
  /** A digest of the request that made it. By this a repeat is known. */
  declaration: string;
}

/** The one that holds comes last. Two nodes of a cluster may each have expected the same position. */
export function byPrecedence(a: Correction, b: Correction): number {
  return a.position - b.position || (a.id < b.id ? -1 : 1);
}

export function reversed({ id, name, line }: Shape): Shape {
  const [way, from, to] = id.split(":");
  return { id: `${way}:${to}:${from}`, name, line: line.toReversed() };
}
