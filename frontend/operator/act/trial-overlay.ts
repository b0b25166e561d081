import type { WhatIf } from "../../../backend/protocol/what-if.ts";
import type { Network } from "../../map/network.ts";
import type { Palette } from "../../map/palette.ts";
import type { Overlay } from "../desk.ts";
import { figure, seconds } from "../wording.ts";

export type Measure = "vehicles" | "delayVehicleS";

/** Any run moves a few vehicles all over the map, and a change below this share of the largest is left undrawn. */
const FAINT_SHARE = 0.04;
const STRONG_SHARE = 0.4;

/** A direction that only the what-if has opened is drawn on the one that the map has. */
export function drawnAs(id: string, network: Network): string {
  const [way, from, to] = id.split(":");
  return network.indexOf(id) === undefined ? `${way}:${to}:${from}` : id;
}

export function trialOverlay<Shown extends Measure>(
  { segments }: { segments: Pick<WhatIf["segments"][number], "id" | Shown>[] },
  measure: Shown,
  { diverging }: Palette,
  network: Network,
  title = `What if: change in ${measure === "vehicles" ? "vehicles" : "time lost"}`,
): Overlay {
  const changes = segments.map(({ id, [measure]: { before, after } }) => ({ id, by: after - before }));
  const largest = changes.reduce((most, { by }) => Math.max(most, Math.abs(by)), 0);
  const faint = Math.max(1, Math.round(FAINT_SHARE * largest));
  const strong = Math.max(faint + 1, Math.round(STRONG_SHARE * largest));
  const write = measure === "vehicles" ? figure : seconds;
  const classes = [
    { colour: diverging[0], label: `−${write(strong)}`, widthPx: 6, has: (by: number) => by <= -strong },
    {
      colour: diverging[1],
      label: `−${write(faint)}`,
      widthPx: 3.5,
      has: (by: number) => -strong < by && by <= -faint,
    },
    {
      colour: diverging[diverging.length - 2],
      label: `+${write(faint)}`,
      widthPx: 3.5,
      has: (by: number) => faint <= by && by < strong,
    },
    {
      colour: diverging[diverging.length - 1],
      label: `+${write(strong)}`,
      widthPx: 6,
      has: (by: number) => strong <= by,
    },
  ];
  return {
    dims: true,
    segments: classes
      .map(({ colour, widthPx, has }) => ({
        colour,
        widthPx,
        ids: changes.filter(({ by }) => has(by)).map(({ id }) => drawnAs(id, network)),
      }))
      .sort((a, b) => a.widthPx - b.widthPx),
    legend: { title, entries: classes },
  };
}
