import { expect, test } from "vitest";
import { Atlas } from "../../../backend/traffic/atlas.ts";
import { Steps } from "../../../backend/traffic/insight/steps.ts";
import { compareAccounts } from "../../../backend/traffic/outcome/outcome.ts";
import { roadNames } from "../../../backend/traffic/outcome/road-names.ts";
import { Plan } from "../../../backend/trips/plan.ts";
import { drawMap } from "../../support/draw-map.ts";

/** Each trip takes a second on each of its segments. */
function accountOf(routes) {
  const planOf = (route) => new Plan(0, 0, Int32Array.from(route.flatMap((one, at) => [one, 1000 * (at + 1)])), []);
  const trips = Object.entries(routes).map(([id, route]) => [id, { id, plan: planOf(route) }]);
  return { trips: new Map(trips), roads: new Map(), lostMs: new Map() };
}

test("a plan that an early arrival cut short is not another route", () => {
  const accounts = {
    forecast: accountOf({ early: [1, 2, 3], round: [1, 2, 3] }),
    outcome: accountOf({ early: [1, 2], round: [1, 4, 3] }),
  };
  const { trips } = compareAccounts(accounts, new Steps({ from: 0, to: 60_000 }, 60_000));
  expect([trips.compared, trips.rerouted]).toEqual([2, 1]);
});

test("a slip road is called after both numbers of its road, which keeps the name that it is asked for by", async () => {
  const map = await drawMap("A-B-C", { AB: { oneway: "yes" }, BC: { ref: "E 6;E 20", oneway: "yes" } });
  const atlas = new Atlas(map.graph);
  expect(["AB", "BC"].map(map.index).map(roadNames(atlas))).toEqual(["Towards E 6 / E 20", "E 6;E 20"]);
  expect([...atlas.segmentsOf({ road: "E 6;E 20" })]).toEqual([map.index("BC")]);
});
