import type { SegmentFlow } from "../../../backend/protocol/flows.ts";
import type { Network } from "../../map/network.ts";
import type { Palette } from "../../map/palette.ts";
import type { Overlay } from "../desk.ts";

const BANDS = [
  [0, "< 100"],
  [100, "100+"],
  [300, "300+"],
  [600, "600+"],
  [1200, "1,200+"],
] as const;
/** From this zoom on, roads of each rank are far enough apart for dots to be told from a line. */
const LEAST_ZOOMS = [0, 0, 12, 14, 16];

/** `known` are the flows with any evidence. Every other road is dotted, so that none passes for empty. */
export function flowOverlay(known: SegmentFlow[], network: Network, palette: Palette, zoom: number): Overlay {
  const colours = [palette.calm, ...palette.traffic.slice(1)];
  const [bands, declared, ids] = [BANDS.map((): string[] => []), [] as string[], new Set<string>()];
  const isDrawn = (segment = 0) => zoom >= LEAST_ZOOMS[network.ranks[segment]];
  for (const { segment, basis, measuredVph, modelledVph } of known) {
    const band = BANDS.findLastIndex(([least]) => (measuredVph ?? modelledVph ?? 0) >= least);
    ids.add(segment);
    if (basis === "declared") declared.push(segment);
    else if (band > 0 || basis === "detector" || isDrawn(network.indexOf(segment))) bands[band].push(segment);
  }
  const unknown = network.ids.filter((id, segment) => !ids.has(id) && !network.isRetired(segment) && isDrawn(segment));
  const stepPx = zoom >= 15 ? 1.1 : 0.6;
  return {
    dims: true,
    segments: [
      { ids: unknown, colour: "neutral", widthPx: 1.8, dashed: true },
      { ids: declared, colour: "accent", widthPx: 2.4, dashed: true },
      ...bands.map((members, band) => ({ ids: members, colour: colours[band], widthPx: 1.2 + stepPx * band })),
    ],
    scale: {
      title: "Vehicles an hour",
      bands: BANDS.map(([least, label], weight) => ({ least, label, weight, colour: colours[weight] })),
      dotted: [
        { colour: "neutral", label: "Unknown" },
        { colour: "accent", label: "Declared only" },
      ],
    },
  };
}
