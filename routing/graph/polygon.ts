import { wrapDegrees, type Position } from "./geo.ts";

/** A GeoJSON polygon, with longitudes counted from its first corner so that it may lie across longitude 180. */
export class Polygon {
  readonly #origin: number;
  readonly #rings: Position[][];
  #west = Infinity;
  #south = Infinity;
  #east = -Infinity;
  #north = -Infinity;

  constructor(rings: Position[][]) {
    this.#origin = rings[0]?.[0]?.[0] ?? 0;
    this.#rings = rings.map((ring) => this.#shift(ring));
    for (const [x, y] of this.#rings[0] ?? []) {
      [this.#west, this.#east] = [Math.min(this.#west, x), Math.max(this.#east, x)];
      [this.#south, this.#north] = [Math.min(this.#south, y), Math.max(this.#north, y)];
    }
  }

  /** Whether any part of a line is inside. */
  meets(positions: Position[]): boolean {
    const line = this.#shift(positions);
    for (let i = 1; i < line.length; i++) {
      const [a, b] = [line[i - 1], line[i]];
      if (Math.max(a[0], b[0]) < this.#west || Math.min(a[0], b[0]) > this.#east) continue;
      if (Math.max(a[1], b[1]) < this.#south || Math.min(a[1], b[1]) > this.#north) continue;
      let inside = false;
      for (const ring of this.#rings) {
        for (let j = 0; j < ring.length; j++) {
          const [c, d] = [ring[j], ring[(j + 1) % ring.length]];
          if (isLeft(a, b, c) !== isLeft(a, b, d) && isLeft(c, d, a) !== isLeft(c, d, b)) return true;
          if (c[1] > a[1] !== d[1] > a[1] && isLeft(c, d, a) === d[1] > c[1]) inside = !inside;
        }
      }
      if (inside) return true;
    }
    return false;
  }

  #shift(line: Position[]): Position[] {
    return line.map(([lon, lat]) => [wrapDegrees(lon - this.#origin), lat]);
  }
}

function isLeft(from: Position, to: Position, point: Position): boolean {
  return (to[0] - from[0]) * (point[1] - from[1]) > (to[1] - from[1]) * (point[0] - from[0]);
}
