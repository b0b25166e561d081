import { CRS, point, type LatLng } from "leaflet";
import "leaflet/dist/leaflet.css";
import { TILE_PX } from "./canvas-layer.ts";
import type { WorldPoint } from "./network.ts";

/** Web Mercator without Leaflet's wrapping of tiles, so that a map may run on past longitude 180. */
export const FLAT_WORLD = { ...CRS.EPSG3857, wrapLng: undefined, infinite: true };

export function latLngOf([x, y]: WorldPoint): LatLng {
  return CRS.EPSG3857.pointToLatLng(point(x * TILE_PX, y * TILE_PX), 0);
}
