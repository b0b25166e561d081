import { distanceM, headingOf, METRES_PER_DEGREE, partWay, wrapDegrees, type Position } from "./geo.ts";

/** The part of a line between two distances along it. It has at least two positions, which may be equal. */
export function sliceLine(line: readonly Position[], fromM: number, toM: number): Position[] {
  const part: Position[] = [];
  let passedM = 0;
  for (let i = 1; i < line.length; i++) {
    const pieceM = distanceM(line[i - 1], line[i]);
    const last = i === line.length - 1;
    const at = (offsetM: number) =>
      partWay(line[i - 1], line[i], pieceM > 0 ? Math.min(1, (offsetM - passedM) / pieceM) : 0);
    if (part.length === 0 && (fromM < passedM + pieceM || last)) part.push(at(fromM));
    if (part.length > 0) {
      if (toM <= passedM + pieceM || last) return [...part, at(toM)];
      part.push(line[i]);
    }
    passedM += pieceM;
  }
  return part;
}

export interface Projection {
  /** How far along the line the nearest point is. */
  offsetM: number;
  /** How far the position is from that point. */
  distanceM: number;
  /** Which way the line runs there. */
  heading: number;
}

/** The point of a line that is nearest to a position. */
export function projectOnLine(line: readonly Position[], [lon, lat]: Position): Projection {
  const eastScale = Math.cos((lat * Math.PI) / 180);
  let best = { piece: 1, offsetM: 0, squared: Infinity };
  let passedM = 0;
  for (let i = 1; i < line.length; i++) {
    const x = wrapDegrees(line[i - 1][0] - lon) * eastScale;
    const y = line[i - 1][1] - lat;
    const dx = wrapDegrees(line[i][0] - line[i - 1][0]) * eastScale;
    const dy = line[i][1] - line[i - 1][1];
    const share = Math.max(0, Math.min(1, -(x * dx + y * dy) / (dx * dx + dy * dy || 1)));
    const squared = (x + share * dx) ** 2 + (y + share * dy) ** 2;
    const pieceM = distanceM(line[i - 1], line[i]);
    if (squared < best.squared) best = { piece: i, offsetM: passedM + share * pieceM, squared };
    passedM += pieceM;
  }
  return {
    offsetM: best.offsetM,
    distanceM: Math.sqrt(best.squared) * METRES_PER_DEGREE,
    heading: headingOf(line[best.piece - 1], line[best.piece]),
  };
}
