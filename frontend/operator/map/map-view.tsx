import { useEffect, useRef, useState } from "preact/hooks";
import type { Network, WorldBox } from "../../map/network.ts";
import type { Overlay } from "../../map/overlay.ts";
import type { Palette } from "../../map/palette.ts";
import { RoadMap, type Pick } from "../../map/road-map.ts";

/** The share of segments left out of the opening view on each side. */
const STRAY_SHARE = 0.08;
/** With fewer occupied segments than this, the traffic says little about where the town is. */
const LEAST_TO_FRAME = 20;

function openingView(network: Network, counts: Uint32Array): WorldBox {
  const all = [...counts.keys()];
  const occupied = all.filter((segment) => counts[segment] > 0);
  if (occupied.length >= LEAST_TO_FRAME) return network.coreOf(occupied, STRAY_SHARE);
  const [left, top, right, bottom] = network.coreOf(all, STRAY_SHARE / 4);
  const traffic = network.boxOf(occupied);
  return [
    Math.min(left, traffic[0]),
    Math.min(top, traffic[1]),
    Math.max(right, traffic[2]),
    Math.max(bottom, traffic[3]),
  ];
}

interface Props {
  network: Network;
  attribution: string;
  palette: Palette;
  counts?: Uint32Array;
  selected: number[];
  overlays: Overlay[];
  /** Each new box is brought into view. */
  focus?: WorldBox;
  /** When it turns true, the keyboard's focus moves to the map. */
  takesKeys: boolean;
  onPick: (pick: Pick) => void;
  onMoved: (bbox: RoadMap["bbox"]) => void;
}

export function MapView({
  network,
  attribution,
  palette,
  counts,
  selected,
  overlays,
  focus,
  takesKeys,
  onPick,
  onMoved,
}: Props) {
  const element = useRef<HTMLDivElement>(null);
  const latestOnPick = useRef(onPick);
  latestOnPick.current = onPick;
  const [map, setMap] = useState<RoadMap>();

  // The map waits for the first counts, so that it opens on the traffic and does not jump there.
  useEffect(() => {
    if (!counts || !element.current) return;
    const created = new RoadMap(element.current, network, attribution, (pick) => latestOnPick.current(pick));
    created.onMoved(() => onMoved(created.bbox));
    created.frame(openingView(network, counts));
    setMap(created);
    return () => created.remove();
  }, [network, attribution, counts === undefined]);

  useEffect(() => map?.showRoads(palette), [map, palette]);
  useEffect(() => counts && map?.showTraffic(palette, counts), [map, palette, counts]);
  useEffect(() => map?.showSelection(palette, selected), [map, palette, selected]);
  useEffect(() => map?.showOverlays(palette, overlays), [map, palette, overlays]);
  useEffect(() => focus && map?.frame(focus), [map, focus]);
  useEffect(() => {
    if (takesKeys) element.current?.focus();
  }, [takesKeys]);

  return (
    <div
      ref={element}
      class="road-map"
      role="application"
      aria-label="Road map. Arrow keys move it, plus and minus zoom, and Enter picks the point at its centre."
    />
  );
}
