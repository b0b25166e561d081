import { distanceM, wrapDegrees } from "../../routing/graph/geo.ts";
import type { Roads, SegmentIndex } from "../../routing/graph/roads.ts";

export type Drawn = Pick<Roads, "lengthOf" | "lineOf">;

const byNetwork = new WeakMap<Drawn, SegmentLines>();

/** The shapes of a network's segments, measured once for all the vehicles that drive them. */
export class SegmentLines {
  readonly network: Drawn;
  readonly #lines: (number[] | undefined)[] = [];

  private constructor(network: Drawn) {
    this.network = network;
  }

  static of(network: Drawn): SegmentLines {
    let lines = byNetwork.get(network);
    if (!lines) byNetwork.set(network, (lines = new SegmentLines(network)));
    return lines;
  }

  /** Three numbers a corner: metres from the start, longitude and latitude. The longitudes run on past 180. */
  cornersOf(segment: SegmentIndex): readonly number[] {
    // An array that is filled far beyond its end turns into a slow dictionary.
    while (this.#lines.length <= segment) this.#lines.push(undefined);
    return (this.#lines[segment] ??= this.#measure(segment));
  }

  #measure(segment: SegmentIndex): number[] {
    const line = this.network.lineOf(segment);
    const corners = [0, ...line[0]];
    for (let i = 1; i < line.length; i++) {
      const passedM = corners[3 * i - 3] + distanceM(line[i - 1], line[i]);
      corners.push(passedM, corners[3 * i - 2] + wrapDegrees(line[i][0] - line[i - 1][0]), line[i][1]);
    }
    // Plans measure by `lengthOf`, so the last corner must be exactly that far along.
    const [drawnM, lengthM] = [corners[corners.length - 3], this.network.lengthOf(segment)];
    for (let cell = 3; cell < corners.length; cell += 3) corners[cell] *= lengthM / (drawnM || 1);
    corners[corners.length - 3] = lengthM;
    return corners.slice();
  }
}
