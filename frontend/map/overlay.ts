import type { Position } from "../../backend/protocol/values.ts";
import type { Colour } from "./palette.ts";
import type { Scale } from "./scales.ts";

/** What a panel draws on the map. The default colour is the accent. */
export interface Overlay {
  /** Drawn over the traffic, each on its own side of the road. Thousands are fine. */
  segments?: { ids: string[]; colour?: Colour; widthPx?: number; dashed?: boolean }[];
  lines?: { positions: Position[]; colour?: Colour; widthPx?: number; dashed?: boolean; className?: string }[];
  polygons?: { ring: Position[]; colour?: Colour }[];
  /** Where they overlap, the first lies on top. */
  markers?: Marker[];
  /** Fades the traffic, so that the overlay's colours are not mistaken for it. */
  dims?: boolean;
  /** Takes the place of the map's own legend, for an overlay that colours every road by another figure. */
  scale?: Pick<Scale, "title" | "bands"> & { dotted: { colour: Colour; label: string }[] };
  /** Shown above the map's own legend. */
  legend?: { title: string; entries: { colour: Colour; label: string }[] };
}

export interface Marker {
  position: Position;
  /** One or two characters. Without it the marker is a dot. */
  text?: string;
  /** Its tooltip and its name for a screen reader. */
  title?: string;
  colour?: Colour;
  /** Tells an incident from the round markers. */
  square?: boolean;
  /** An outline, for what is yet to come. */
  hollow?: boolean;
  /** Of markers that overlap, the higher lies on top. */
  level?: number;
  onClick?: () => void;
}
