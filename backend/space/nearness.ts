/** The conditions on two things that hold for fixed geometries and for vehicles alike. */
import type { Geometry } from "geojson";
import type { Box } from "../../routing/graph/geo.ts";
import type { RoadGraph } from "../../routing/graph/road-graph.ts";
import type { Motion, Nearness, ScalarFunction, Type, Value } from "../cql/catalog.ts";
import { ALWAYS } from "../stream/intervals.ts";
import type { Interval } from "../stream/operator.ts";
import { ByRoad } from "./by-road.ts";
import { Grid } from "./grid.ts";
import { planned, type PlannedMotion } from "./motion.ts";
import { contains, intersects, isWithinM } from "./overlay.ts";
import { Shape } from "./shape.ts";
import { Sieve } from "./sieve.ts";
import { whenInside, whenNear, whenNearEachOther } from "./straight-line.ts";

type Thing = Geometry | Motion;

/** One condition, by which of its two things move. One that takes no distance is given zero. */
interface Condition {
  name: string;
  description: string;
  takesMetres?: true;
  fixed(one: Geometry, other: Geometry, metres: number): boolean;
  firstMoves(one: PlannedMotion, other: Geometry, metres: number): Interval[];
  secondMoves(one: Geometry, other: PlannedMotion, metres: number): Interval[];
  bothMove(one: PlannedMotion, other: PlannedMotion, metres: number, from: number, to: number): Interval[];
  /** Where a geometry counts as being, if not where it is. */
  placed?(geometry: Geometry): Geometry | null;
}

function checkedMetres(metres: Value = 0): number {
  if (typeof metres === "number" && metres >= 0) return metres;
  throw new RangeError(`metres: a distance must be 0 or more, not ${JSON.stringify(metres)}`);
}

function functionsOf(condition: Condition, bounds: Box, sieve: Sieve): ScalarFunction[] {
  const { name, description, takesMetres } = condition;
  const mayHold = takesMetres
    ? undefined
    : (one: Value, other: Value) => sieve.mayTouch(one, other) && sieve.mayTouch(other, one);
  const during = (...values: Value[]): readonly Interval[] => {
    const [one, other] = values as (Thing | null)[];
    if (one === null || other === null || values[2] === null || mayHold?.(one, other) === false) return [];
    const metres = checkedMetres(values[2]);
    if (one.type === "Motion") {
      if (other.type === "Motion") return condition.bothMove(planned(one), planned(other), metres, -Infinity, Infinity);
      return condition.firstMoves(planned(one), other, metres);
    }
    if (other.type === "Motion") return condition.secondMoves(one, planned(other), metres);
    return condition.fixed(one, other, metres) ? ALWAYS : [];
  };
  const moving: Nearness["moving"] = {
    staysOf: (motion, widely, [metres], from, to) =>
      metres === null ? [] : Grid.fine(bounds, checkedMetres(metres), widely).staysOf(planned(motion), from, to),
    between(from, to, one, other, metres) {
      if (one === null || other === null || metres === null) return [];
      return condition.bothMove(
        planned(one as Motion),
        planned(other as Motion),
        checkedMetres(metres),
        from - 2,
        to + 2,
      );
    },
  };
  const nearness = (bothMove: boolean): Nearness => ({
    during,
    mayHold,
    moving: bothMove ? moving : undefined,
    keysOf(_, thing, [metres]) {
      if (metres === null) return [];
      const grid = Grid.coarse(bounds, checkedMetres(metres));
      if (thing.type === "Motion") return grid.keysOfMotion(planned(thing), bothMove);
      const placed = condition.placed ? condition.placed(thing) : thing;
      return placed ? grid.keysOfShape(Shape.of(placed)) : [];
    },
  });
  const overload = (type: Type): ScalarFunction => ({
    name,
    description,
    parameters: takesMetres ? [type, type, "number"] : [type, type],
    returns: "boolean",
    call: (...values: Value[]) => during(...values).length > 0,
    selectivity: 0.05,
    nearness: nearness(type === "motion"),
  });
  // Two vehicles must be at a place at the same time, so they have an overload whose keys say when.
  return [overload("motion"), overload("geometry")];
}

/** A point has nothing within it but itself. */
function whenOn(point: Geometry, motion: PlannedMotion): Interval[] {
  return point.type === "Point" ? whenNear(motion, Shape.of(point), 0) : [];
}

function byRoad(roads: ByRoad): Condition {
  return {
    name: "ST_RoadDWithin",
    description: "Whether, or while, the drive from the first thing to the second is at most so many metres.",
    takesMetres: true,
    fixed: (one, other, metres) => roads.isNear(one, other, metres),
    firstMoves: (one, other, metres) => roads.whenNear(one, "to", other, metres),
    secondMoves: (one, other, metres) => roads.whenNear(other, "from", one, metres),
    bothMove: (...parts) => roads.whenNearEachOther(...parts),
    placed: (geometry) => roads.onRoads(geometry),
  };
}

/** With only a box, in which the index is to be finest, there is no condition that goes by road. */
export function nearnessFunctions(map: RoadGraph | Box): ScalarFunction[] {
  const [graph, bounds] = "bounds" in map ? [map, map.bounds] : [undefined, map];
  const sieve = new Sieve(bounds);
  const near = {
    firstMoves: (one, other, metres) => whenNear(one, Shape.of(other), metres),
    secondMoves: (one, other, metres) => whenNear(other, Shape.of(one), metres),
    bothMove: whenNearEachOther,
  } satisfies Partial<Condition>;
  const conditions: Condition[] = [
    {
      name: "ST_DWithin",
      description: "Whether, or while, two things are within so many metres of each other in a straight line.",
      takesMetres: true,
      fixed: isWithinM,
      ...near,
    },
    ...(graph ? [byRoad(new ByRoad(graph))] : []),
    { name: "ST_Intersects", description: "Whether, or while, two things share a point.", fixed: intersects, ...near },
    {
      name: "ST_Within",
      description: "Whether, or while, the first thing is inside the second.",
      fixed: (one, other) => contains(other, one),
      firstMoves: (one, other) => whenInside(one, Shape.of(other)),
      secondMoves: whenOn,
      bothMove: whenNearEachOther,
    },
    {
      name: "ST_Contains",
      description: "Whether, or while, the second thing is inside the first.",
      fixed: contains,
      firstMoves: (one, other) => whenOn(other, one),
      secondMoves: (one, other) => whenInside(other, Shape.of(one)),
      bothMove: whenNearEachOther,
    },
  ];
  return conditions.flatMap((condition) => functionsOf(condition, bounds, sieve));
}
