/**
 * All that a panel knows of the page around it. A panel is a component with no props, listed in `panels.ts`. It calls
 * `useDesk()`, asks the server for what it needs, and is built from the parts in `kit/`.
 *
 *     const { at, source, version } = useDesk();
 *     const fetched = useAnswer<Occupancy>(withQuery("/v1/occupancy", { at, ...source }), { version });
 *     return <Card title="Now"><Answered fetched={fetched}>{({ segments }) => …}</Answered></Card>;
 *
 * Times are Unix milliseconds, and segments are named by their ids, as in the API.
 */
import { createContext } from "preact";
import { useContext, useEffect } from "preact/hooks";
import type { Session } from "../../backend/protocol/keys.ts";
import type { MapSummary } from "../../backend/protocol/map.ts";
import type { Position } from "../../backend/protocol/values.ts";
import type { EventSocket } from "../api/subscriptions.ts";
import type { Network, WorldBox } from "../map/network.ts";
import type { Overlay } from "../map/overlay.ts";
import type { Palette, Theme, Tone } from "../map/palette.ts";
import type { Pick } from "../map/road-map.ts";
import type { LocalTime } from "./local-time.ts";
import type { Moment } from "./moment.ts";

export type { Overlay, Pick, Tone };
export { useUrlState } from "./shell/address.ts";

/** What the user is looking at. Each is in the URL under its own name. A segment and a road exclude each other. */
export interface Selection {
  segment?: string;
  /** By name: every segment that has it. */
  road?: string;
  trip?: string;
  incident?: string;
  corridor?: string;
}

/**
 * Questions that the user answers on the map. Each gives `undefined` if the user gives up, if another question is
 * asked, or on `cancel`. A panel that asks should cancel when it goes away.
 */
export interface Asking {
  /** One click: where it was, and the segment there, if any, as an index into the network. */
  point(prompt: string): Promise<Pick | undefined>;
  /** Each click adds or removes a segment, until the user is done. In the order of picking. */
  segments(prompt: string, picked?: string[]): Promise<string[] | undefined>;
  /** Each click adds a corner. The answer is a closed ring, as GeoJSON has it. */
  polygon(prompt: string): Promise<Position[] | undefined>;
  cancel(): void;
}

export interface Desk {
  /** Who is looking. With a `leastCount`, a count of 0 means fewer than that. */
  session: Session;
  /** False for a viewer, who may ask only for aggregates, and for no earlier belief. */
  operates: boolean;
  summary: MapSummary;
  network: Network;
  socket: EventSocket;
  /** False while the server cannot be reached. The shell says so; a panel need only keep what it has. */
  connected: boolean;
  /** Changes when the server's log has moved, at most once a second, and else every ten: pass it to `useAnswer`. */
  version: unknown;
  /** Changes `version` at once. Call it after a write. */
  refresh: () => void;

  /** The server's clock. */
  clock: { now: number; finalUntil: number; manual: boolean };
  /** The chosen time. While it follows the clock or is played, it moves about once a second. */
  at: number;
  /** `undefined` returns to live. */
  setAt: (at: number | undefined) => void;
  /** The chosen time, the range of the time control, and the present and the CTI as they were at `knownAt`. */
  moment: Moment;
  /** Set when the page shows what was believed at that moment, and not what happened. */
  knownAt?: number;
  /** With `knownAt`: show what happened less what was believed. */
  difference: boolean;
  setReplay: (knownAt: number | undefined, difference?: boolean) => void;
  /** Set when the page shows an imported data set, and not the log. It excludes `knownAt`. */
  dataset?: string;
  setDataset: (dataset: string | undefined) => void;
  /** `knownAt` or `dataset`, whichever is set, to spread into a query. */
  source: { knownAt?: number; dataset?: string };
  /** Writes and reads times in the map's zone. */
  time: LocalTime;

  selection: Selection;
  /** Changes the given keys, and opens the panel that `shows` one of them, unless `open` is false. */
  select: (changes: Selection, options?: { open?: boolean }) => void;
  /** A wide panel opens in the dock and any other at the side, so one of each can be open. */
  openPanel: (id: string) => void;
  closePanel: (id: string) => void;

  /** Brings a box into view: `network.boxOf(indexes)`, `network.boxOfIds(ids)` or `network.boxAround(positions)`. */
  focus: (box: WorldBox) => void;
  /** West, south, east and north of what the map shows. */
  bbox?: [number, number, number, number];
  ask: Asking;
  /** Draws on the map until the returned function is called. `useOverlay` does both. */
  draw: (overlay: Overlay) => () => void;

  theme: Theme;
  /** Colours for canvases. In a style sheet, use the variables of `kit/tokens.css`. */
  palette: Palette;
  /** A short message that goes away by itself. */
  toast: (text: string, tone?: Tone) => void;
}

export const DeskContext = createContext<Desk | undefined>(undefined);

export function useDesk(): Desk {
  const desk = useContext(DeskContext);
  if (!desk) throw new Error("A panel must be inside the dashboard");
  return desk;
}

/** Keeps an overlay on the map while the component is there. It is made anew when one of `inputs` changes. */
export function useOverlay(make: () => Overlay | undefined, inputs: unknown[]): void {
  const { draw } = useDesk();
  useEffect(() => {
    const overlay = make();
    return overlay && draw(overlay);
  }, inputs);
}
