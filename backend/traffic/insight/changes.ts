import type { Change } from "../../protocol/insight.ts";
import type { Plan } from "../../trips/plan.ts";
import { isStanding, type Stretch } from "../../trips/stretches.ts";
import type { Atlas } from "../atlas.ts";
import { rounded } from "./steps.ts";

/** What one drive has and the other lacks. Segments are compared by id, since a newer map may lie between the two. */
function onlyIn(drive: Stretch[], other: Stretch[], atlas: Atlas): Change["left"] {
  const shared = new Set(other.map(({ segment }) => atlas.idOf(segment)));
  const byRoad = new Map<string, number>();
  for (const { segment, fromM, toM } of drive) {
    const name = atlas.nameOf(segment);
    if (!shared.has(atlas.idOf(segment))) byRoad.set(name, (byRoad.get(name) ?? 0) + toM - fromM);
  }
  return [...byRoad]
    .map(([name, metres]) => ({ name, distanceM: Math.round(metres) }))
    .filter(({ distanceM }) => distanceM > 0);
}

export function changeBetween(before: Plan, after: Plan, atlas: Atlas): Change {
  const [was, is] = [before, after].map((plan) => plan.drive(atlas).filter((stretch) => !isStanding(stretch)));
  return {
    laterS: rounded((after.arriveAt - before.arriveAt) / 1000, 0),
    longerM: rounded(after.distanceM - before.distanceM, 0),
    left: onlyIn(was, is, atlas),
    joined: onlyIn(is, was, atlas),
  };
}
