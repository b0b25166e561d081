import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useFeed } from "../../api/use-feed.ts";
import type { ViewFeed } from "../../api/view-feed.ts";
import type { Network, WorldBox } from "../../map/network.ts";
import { RoadMap, type Camera, type Pick } from "../../map/road-map.ts";
import { useDesk } from "../desk.ts";
import { useUrlState } from "../shell/address.ts";

/** The share of segments left out of the opening view on each side. */
const STRAY_SHARE = 0.08;
/** With fewer occupied segments than this, the traffic says little about where the town is. */
const LEAST_TO_FRAME = 20;

function openingView(network: Network, values: Int16Array): WorldBox {
  const all = [...values.keys()];
  const occupied = all.filter((segment) => values[segment] !== 0);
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

/** `zoom/lat/lon`, as OpenStreetMap has it. */
function readCamera(text = ""): Camera | undefined {
  const [zoom, lat, lon] = text.split("/").map(Number);
  return zoom >= 0 && Math.abs(lat) <= 85 && Math.abs(lon) <= 180 ? { zoom, centre: [lon, lat] } : undefined;
}

function writeCamera({ zoom, centre: [lon, lat] }: Camera): string {
  return `${zoom}/${lat.toFixed(5)}/${lon.toFixed(5)}`;
}

/** Makes the map, and keeps where it looks in step with the URL. `home` brings back the view that it would open with. */
export function useRoadMap(element: RefObject<HTMLElement | null>, feed: ViewFeed, onPick: (pick: Pick) => void) {
  const { network, summary, connected } = useDesk();
  const [written, write] = useUrlState("map");
  const [map, setMap] = useState<RoadMap>();
  const [moves, setMoves] = useState(0);
  const latestOnPick = useRef(onPick);
  latestOnPick.current = onPick;
  const opening = useRef<WorldBox | undefined>(undefined);
  // Unless the URL says where to look, the map waits for the first frame, so that it opens on the traffic.
  const answered = useFeed(feed, ({ shown, failure }) => Boolean(shown ?? failure));
  const ready = map !== undefined || answered || !connected || readCamera(written) !== undefined;

  useLayoutEffect(() => {
    if (!ready || !element.current) return;
    const created = new RoadMap(element.current, network, summary.attribution, (pick) => latestOnPick.current(pick));
    const camera = readCamera(written);
    if (camera) created.lookFrom(camera);
    else created.frame((opening.current = openingView(network, feed.values)));
    const note = () => {
      write(writeCamera(created.camera), { step: false });
      setMoves((count) => count + 1);
    };
    created.onMoved(note);
    note();
    setMap(created);
    return () => created.remove();
  }, [ready]);

  useEffect(() => {
    const camera = readCamera(written);
    if (map && camera && written !== writeCamera(map.camera)) map.lookFrom(camera);
  }, [written]);

  const home = () => map?.frame(opening.current ?? openingView(network, new Int16Array(network.ids.length)));
  return { map, moves, home };
}
