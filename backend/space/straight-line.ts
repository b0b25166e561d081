/** When a vehicle is near something, as the crow flies, or inside it. */
import { METRES_PER_DEGREE, wrapDegrees } from "../../routing/graph/geo.ts";
import type { Interval } from "../stream/operator.ts";
import { eastScaleAt, inDisc, TOUCH_M, type Shares } from "./crossings.ts";
import type { PlannedMotion } from "./motion.ts";
import { Pieces, together } from "./pieces.ts";
import type { Cut, Shape } from "./shape.ts";
import { Spells } from "./spells.ts";

/** A join asks about a few seconds at a time, and making these anew would cost more than the sums. */
const [FIRST, SECOND] = [new Pieces(), new Pieces()];

/** The answer is right from `since` until `until`, short of the last millisecond at either end. */
export function whenNearEachOther(
  one: PlannedMotion,
  other: PlannedMotion,
  metres: number,
  since: number,
  until: number,
): Interval[] {
  const from = Math.max(since, one.plan.departAt, other.plan.departAt);
  const to = Math.min(until, one.plan.arriveAt, other.plan.arriveAt);
  if (from >= to) return [];
  const radiusM = Math.max(metres, TOUCH_M);
  const a = one.pieces(from, FIRST);
  const b = other.pieces(from, SECOND);
  const spells = new Spells();
  together(a, b, to, (start, end) => {
    const ms = end - start;
    const y = (a.latAt(start) - b.latAt(start)) * METRES_PER_DEGREE;
    const dy = (a.latPerMs - b.latPerMs) * ms * METRES_PER_DEGREE;
    if (Math.abs(y) - Math.abs(dy) > radiusM) return;
    const scale = eastScaleAt((a.latAt(start + ms / 2) + b.latAt(start + ms / 2)) / 2);
    const x = wrapDegrees(a.lonAt(start) - b.lonAt(start)) * scale;
    spells.add(start, end, inDisc(x, y, (a.lonPerMs - b.lonPerMs) * ms * scale, dy, radiusM));
  });
  return spells.intervals();
}

function whenCut(motion: PlannedMotion, shape: Shape, reachM: number, kinds: readonly (keyof Cut)[]): Interval[] {
  const spells = new Spells();
  for (const piece = motion.pieces(); piece.next();) {
    const { start, end } = piece;
    const cut = shape.cut(piece.lon, piece.lat, piece.lonPerMs * (end - start), piece.latPerMs * (end - start), reachM);
    if (cut.near.length + cut.inside.length === 0) continue;
    for (const kind of kinds) cut[kind].forEach((shares: Shares) => spells.add(start, end, shares));
  }
  return spells.intervals();
}

/** Inside a polygon, the distance is zero. */
export function whenNear(motion: PlannedMotion, shape: Shape, metres: number): Interval[] {
  return whenCut(motion, shape, Math.max(metres, TOUCH_M), ["near", "inside"]);
}

/** A vehicle that drives along a polygon's outline is not inside it. Of a point or a line, it is inside when on it. */
export function whenInside(motion: PlannedMotion, shape: Shape): Interval[] {
  return whenCut(motion, shape, TOUCH_M, [shape.parts.polygons.length > 0 ? "inside" : "near"]);
}
