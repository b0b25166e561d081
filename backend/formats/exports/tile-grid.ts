/** Web Mercator's tiles, counted from the north-west. */
import { wrapDegrees, type Box } from "../../../routing/graph/geo.ts";
import type { TileAddress } from "../../protocol/exports.ts";

const RADIANS = Math.PI / 180;

/** `margin` is a share of the tile's width. */
export function boxOfTile({ z, x, y }: TileAddress, margin: number): Box {
  const lonOf = (column: number) => (column / 2 ** z) * 360 - 180;
  const latOf = (row: number) => Math.atan(Math.sinh(Math.PI * (1 - (2 * row) / 2 ** z))) / RADIANS;
  const [west, east] = z === 0 ? [-180, 180] : [lonOf(x - margin), lonOf(x + 1 + margin)].map(wrapDegrees);
  return [west, latOf(y + 1 + margin), east, latOf(y - margin)];
}

export function* tilesOver([west, south, east, north]: Box, z: number): Iterable<TileAddress> {
  const size = 2 ** z;
  const within = (share: number) => Math.max(0, Math.min(size - 1, Math.floor(share * size)));
  const columnOf = (lon: number) => within((lon + 180) / 360);
  const rowOf = (lat: number) => within((1 - Math.asinh(Math.tan(lat * RADIANS)) / Math.PI) / 2);
  const first = columnOf(west);
  const last = Math.min(first + size - 1, columnOf(east) + (west > east ? size : 0));
  for (let column = first; column <= last; column++) {
    for (let y = rowOf(north); y <= rowOf(south); y++) yield { z, x: column % size, y };
  }
}
