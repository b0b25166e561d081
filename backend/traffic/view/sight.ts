import { wrapDegrees, type Box } from "../../../routing/graph/geo.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { FrameBody } from "../../protocol/view-frame.ts";
import type { Atlas } from "../atlas.ts";
import { numbered } from "./numbering.ts";

export type InView = (segment: SegmentIndex) => boolean;

/** Tells which segments a box shows, by the box around each. That is worked out when a segment is first asked about. */
export class Sight {
  readonly #atlas: Atlas;
  /** Four numbers a segment: the longitude and latitude of its box's middle, and half its width and height. */
  #boxes = new Float64Array(0);

  constructor(atlas: Atlas) {
    this.#atlas = atlas;
  }

  /** The box may lie across longitude 180, with its west above its east or with either beyond ±180. */
  of(bbox: Box | undefined): InView {
    if (!bbox) return () => true;
    const size = 4 * this.#atlas.segmentCount;
    if (this.#boxes.length !== size) this.#boxes = new Float64Array(size).fill(NaN);
    const boxes = this.#boxes;
    const [west, south, east, north] = bbox;
    const [halfWidth, halfHeight] = [(east - west + (west > east ? 360 : 0)) / 2, (north - south) / 2];
    return (segment) => {
      const at = 4 * segment;
      if (Number.isNaN(boxes[at])) boxes.set(this.#boxOf(segment), at);
      return (
        Math.abs(boxes[at + 1] - south - halfHeight) <= halfHeight + boxes[at + 3] &&
        Math.abs(wrapDegrees(boxes[at] - west - halfWidth)) <= halfWidth + boxes[at + 2]
      );
    };
  }

  /** The frame with its segments numbered as viewers know them. */
  numbered(body: FrameBody): FrameBody {
    return numbered(body, this.#atlas);
  }

  #boxOf(segment: SegmentIndex): number[] {
    const line = this.#atlas.lineOf(segment);
    const lons = line.map(([lon]) => line[0][0] + wrapDegrees(lon - line[0][0]));
    const lats = line.map(([, lat]) => lat);
    const [west, south, east, north] = [Math.min(...lons), Math.min(...lats), Math.max(...lons), Math.max(...lats)];
    return [(west + east) / 2, (south + north) / 2, (east - west) / 2, (north - south) / 2];
  }
}
