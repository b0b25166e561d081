import { wrapDegrees, type Box, type Position } from "../../routing/graph/geo.ts";

/** Whether any part of a line is in a box, even where none of its positions is. */
export function lineMeetsBox(line: readonly Position[], [west, south, east, north]: Box): boolean {
  // Measured from the middle of the box, which may lie across longitude 180.
  const halfWidth = (east - west + (west > east ? 360 : 0)) / 2;
  const halfHeight = (north - south) / 2;
  return line.slice(1).some(([lon, lat], index) => {
    const [halfX, halfY] = [wrapDegrees(line[index][0] - lon) / 2, (line[index][1] - lat) / 2];
    const [x, y] = [wrapDegrees(lon + halfX - west - halfWidth), lat + halfY - south - halfHeight];
    // They meet unless an axis separates them: either of the box's, or the one across the piece of line.
    return (
      Math.abs(x) <= halfWidth + Math.abs(halfX) &&
      Math.abs(y) <= halfHeight + Math.abs(halfY) &&
      Math.abs(x * halfY - y * halfX) <= halfWidth * Math.abs(halfY) + halfHeight * Math.abs(halfX)
    );
  });
}
