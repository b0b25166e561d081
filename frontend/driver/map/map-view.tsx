import { useEffect, useRef, useState } from "preact/hooks";
import type { Position } from "../../../backend/protocol/values.ts";
import type { Theme } from "../../map/palette.ts";
import { say } from "../wording/phone-locale.ts";
import { StreetMap, type Clearing, type Scene, type Vehicle } from "./street-map.ts";
import type { Town } from "./use-town.ts";

/** Either follows the vehicle at a zoom, or brings some positions into view once, or leaves the map to the user. */
export type Camera = { follow: number } | { frame: Position[]; key: string } | undefined;

interface Props {
  town: Town;
  theme: Theme;
  scene: Scene;
  vehicle?: Vehicle;
  camera: Camera;
  onTap?: (position: Position) => void;
  onTouch?: () => void;
}

/** On a wide screen the sheet is a column at the left. On a narrow one it is at the bottom, and the banner on top. */
function clearingOf({ clientWidth: right, clientHeight: bottom }: HTMLElement): Clearing {
  const [banner, sheet] = [".banner", ".sheet"].map((part) => document.querySelector(part)?.getBoundingClientRect());
  if (sheet && sheet.width < 0.7 * right) return { left: sheet.right, top: 0, right, bottom };
  return { left: 0, top: banner ? 140 : 0, right, bottom: Math.max(0.35 * bottom, sheet?.top ?? bottom) };
}

export function MapView({ town, theme, scene, vehicle, camera, onTap, onTouch }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const handlers = useRef({ onTap, onTouch });
  handlers.current = { onTap, onTouch };
  const [map, setMap] = useState<StreetMap>();

  useEffect(() => {
    if (!frame.current) return;
    const created = new StreetMap(frame.current, town.network, {
      tap: (position) => handlers.current.onTap?.(position),
      touch: () => handlers.current.onTouch?.(),
    });
    setMap(created);
    return () => created.remove();
  }, [town]);

  // Each screen has a sheet of its own, so the one to watch is looked up after every drawing.
  const [layout, setLayout] = useState("");
  useEffect(() => {
    const resizing = new ResizeObserver(() => frame.current && setLayout(JSON.stringify(clearingOf(frame.current))));
    for (const part of document.querySelectorAll(".map, .sheet")) resizing.observe(part);
    return () => resizing.disconnect();
  });

  const [lon, lat] = vehicle?.position ?? [];
  const aim = camera && ("follow" in camera ? [camera.follow, lon, lat, vehicle?.heading].join() : camera.key);
  useEffect(() => {
    if (!map || !frame.current) return;
    if (!camera) map.letGo();
    else if ("frame" in camera) map.frameAll(camera.frame, clearingOf(frame.current));
    else if (vehicle) map.follow(vehicle, camera.follow, clearingOf(frame.current));
  }, [map, aim, layout]);
  useEffect(() => map?.showRoads(theme), [map, theme]);
  useEffect(() => map?.showScene(scene), [map, scene]);
  useEffect(() => map?.showVehicle(vehicle), [map, lon, lat, vehicle?.heading]);

  return (
    <div ref={frame} class="map" role="region" aria-label={say("map")}>
      <div class="puck heading fixed" />
    </div>
  );
}
