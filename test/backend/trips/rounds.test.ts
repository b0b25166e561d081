import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { parse, Problem } from "../../../backend/protocol/problem.ts";
import { Intent, Report } from "../../../backend/protocol/trips.ts";
import { detailsOf } from "../../../backend/server/trip-view.ts";
import { Atlas } from "../../../backend/traffic/atlas.ts";
import { declare } from "../../../backend/trips/declare.ts";
import { legsOf } from "../../../backend/trips/legs.ts";
import { reconsider } from "../../../backend/trips/reconsider.ts";
import { revise } from "../../../backend/trips/revise.ts";
import { dueAt, prolongStop } from "../../../backend/trips/stops.ts";
import { distanceM } from "../../../routing/graph/geo.ts";
import { positionOf } from "../../../routing/graph/measure.ts";
import { plannedAlongM, pointAt, routeOf, startTracking, track } from "../../../routing/tracking/tracker.ts";
import { runs } from "../../support/chance.ts";
import { openCity } from "../../support/city.ts";
import { intentOf, reportOf, roundReports, rounds, waits } from "../../support/commands.ts";
import { drawMap } from "../../support/draw-map.ts";
import { at, timeOfDay } from "../../support/times.ts";
import { drawTown, STEADY } from "../../support/town.ts";

//   A-a-B-b-C-c-D-d-E
//   e   f   g   h   i
//   F-j-G-k-H-l-I-m-J
const town = await drawTown();
const network = new Atlas(town.graph);
const { position } = town;
const situationAt = (now) => ({ network, router: town.router, now, cti: now - 300_000 });
const baker = { position: position("b"), name: "Baker", dwellS: 120, dueBy: at("08:01") };
const chemist = { position: position("c"), name: "Chemist", dwellS: 60, notBefore: at("08:05"), dueBy: at("08:06") };
const grocer = { position: position("l"), name: "Grocer" };
const ROUND = { via: [baker, chemist], lastStop: { name: "Depot", dueBy: at("08:07") }, speed: STEADY, heading: 90 };

/** Along the High Street from a at 08:00, 40 s from each place to the next. */
function book(more = {}) {
  const body = { start: position("a"), destination: position("d"), departAt: at("08:00"), ...ROUND, ...more };
  return declare("van", parse(Intent, body), situationAt(at("07:50")))[0];
}
const report = (trip, time, body) => revise(trip, Report.parse(body), situationAt(at(time)));
const shown = (trip, time = "07:50") => detailsOf(trip, { atlas: network, now: at(time) });
const clock = (time) => timeOfDay(time).slice(3, 8);
/** Each stop with the minute and second of its arrival and departure. */
const picture = (trip, time = "07:50") =>
  legsOf(trip, network, at(time)).map(({ name, arriveAt, departAt, state, arrival, lateS }) =>
    state === "skipped"
      ? `${name} skipped`
      : `${name} ${clock(arriveAt)}-${clock(departAt)} ${state} ${arrival}${lateS ? ` +${Math.round(lateS)}` : ""}`,
  );
const isOnRoad = ({ plan }, time) =>
  plan.bookings().some(({ enterAt, exitAt }) => enterAt <= at(time) && at(time) < exitAt);

describe("a booked round", () => {
  test("dwells, waits for a stop to open, and is off the road meanwhile", () => {
    const trip = book();
    expect(picture(trip, "08:04")).toEqual([
      "Baker 00:40-02:40 done presumed",
      "Chemist 03:20-06:00 at presumed",
      "Depot 06:40-06:40 ahead expected",
    ]);
    expect(["08:00:30", "08:01", "08:03", "08:05:59", "08:06"].map((time) => isOnRoad(trip, time))).toEqual([
      true,
      false,
      true,
      false,
      true,
    ]);
    const { unbrokenFrom, steps, legs, via } = shown(trip);
    expect(unbrokenFrom).toBe(0);
    expect(legs.map(({ distanceM }) => Math.round(distanceM))).toEqual([400, 400, 400]);
    expect(via[0]).toEqual({ ...baker, dueBy: new Date(baker.dueBy).toISOString() });
    expect(steps.filter(({ type }) => type === "arrive").map(({ text }) => text)).toEqual(
      ["Baker", "Chemist", "Depot"].map((name) => `You have arrived at ${name}`),
    );
  });

  test("serves a stop whose road has no way out from the next road, and searches no other leg again", async () => {
    const map = await drawMap(
      `A-a-B-b-C-c-D-d-E
       .       x
       .       X`,
      { ABCDE: {}, CX: { oneway: "yes" } },
    );
    const route = vi.spyOn(map.router, "route");
    const via = [..."bxc"].map((name) => ({ name, position: map.position(name), dwellS: 60 }));
    const body = { ...ROUND, start: map.position("a"), via, destination: map.position("d"), departAt: at("08:00") };
    const situation = { ...situationAt(at("07:50")), network: new Atlas(map.graph), router: map.router };
    const [trip] = declare("van", parse(Intent, body), situation);
    const legs = legsOf(trip, situation.network, situation.now);
    expect(legs.map(({ distanceM }) => Math.round(distanceM / 10) * 10)).toEqual([400, 200, 200, 400]);
    expect(route.mock.calls.filter(([{ departAt }]) => departAt === at("08:00"))).toHaveLength(1);
  });

  test("is a plain trip if it has only positions", () => {
    const trip = book({ via: [position("b")], lastStop: undefined });
    expect(trip.controls).not.toHaveProperty("calls");
    expect(shown(trip)).not.toHaveProperty("legs");
    expect(() => report(trip, "08:01", { kind: "done", leg: 0 })).toThrow("has no stops");
  });

  test("leaves as late as `arriveBy` allows, and says so where a stop opens too late for that", () => {
    expect(timeOfDay(book({ departAt: undefined, arriveBy: at("09:00") }).plan.departAt)).toBe("08:55:00");
    expect(() => book({ departAt: undefined, arriveBy: at("08:06") })).toThrow(
      /arriveBy: .* via\[1\] is not left before/,
    );
  });

  test.each([
    [{ ...baker, dwellS: -1 }, "via[0].dwellS"],
    [{ ...baker, dwellS: "5" }, "via[0].dwellS"],
    [{ ...baker, dwell: 5 }, "via[0].dwell: unknown field"],
    [{ ...baker, dueBy: "noon" }, "via[0].dueBy: must be a time"],
    [{ ...chemist, dueBy: at("08:04") }, "via[0].dueBy: must not be before notBefore"],
    [{ name: "Nowhere" }, "via[0].position: is required"],
    [{ position: [1, 1] }, "via[0] is"],
    ["b", "via[0]: must be [lon, lat], or a stop"],
  ])("names what is wrong with the stop %j", (stop, words) => expect(() => book({ via: [stop] })).toThrow(words));
});

describe("a report on a round", () => {
  test("of a late arrival moves the stay, and the wait at the next stop takes that up", () => {
    const trip = report(book(), "08:02", { kind: "reached", leg: 0 });
    expect(picture(trip, "08:02")).toEqual([
      "Baker 02:00-04:00 at reported +60",
      "Chemist 04:40-06:00 ahead expected",
      "Depot 06:40-06:40 ahead expected",
    ]);
    expect(shown(trip).legs[0].plannedArriveAt).toBe(shown(book()).legs[0].arriveAt);
    expect(report(trip, "08:03", { kind: "reached", leg: 0 })).toBe(trip);
  });

  test("from a stop within its stay changes nothing", () => {
    for (const kind of ["progress", "stopped", "replan"]) {
      const trip = report(book(), "08:01:30", { kind, position: position("b") });
      expect([picture(trip), trip.stop]).toEqual([picture(book()), undefined]);
    }
  });

  test("brings back the stops that were only presumed to be done, even from behind the CTI", () => {
    const trip = report(report(book(), "08:00:40", { kind: "reached", leg: 0 }), "08:20", { kind: "done", leg: 0 });
    expect(picture(trip, "08:20")).toEqual([
      "Baker 00:40-20:00 done reported",
      "Chemist 20:40-21:40 ahead expected +880",
      "Depot 22:20-22:20 ahead expected +920",
    ]);
    expect(isOnRoad(trip, "08:19")).toBe(false);
  });

  test("that it stays longer keeps it off the road until it goes on", () => {
    let trip = report(book(), "08:00:40", { kind: "reached", leg: 0 });
    trip = report(trip, "08:04", { kind: "stopped", position: position("b") });
    trip = prolongStop(trip, situationAt(dueAt(trip)));
    expect([isOnRoad(trip, "08:03"), isOnRoad(trip, "08:12"), picture(trip, "08:10")[0]]).toEqual([
      false,
      false,
      "Baker 00:40-14:00 at reported",
    ]);
    expect(picture(report(trip, "08:10", { kind: "resumed" }), "08:10")[1]).toBe(
      "Chemist 10:40-11:40 ahead expected +280",
    );
  });

  test("from a later stop leaves the earlier one to be served", () => {
    const trip = report(book({ via: [grocer, baker] }), "08:00:50", { kind: "done", leg: 1 });
    expect(legsOf(trip, network, at("08:00:50")).map(({ state }) => state)).toEqual(["ahead", "done", "ahead"]);
    expect(() => report(trip, "08:01", { kind: "done", leg: 2 })).toThrow("leg 0 is neither done nor skipped");
    expect(report(trip, "08:09", { kind: "done", leg: 2 }).ended).toBe("arrived");
  });

  test("skips a stop, before or after the departure, and the last one too", () => {
    for (const time of ["07:55", "08:01"]) {
      expect(picture(report(book(), time, { kind: "skipped", leg: 1 })).slice(1)).toEqual([
        "Chemist skipped",
        "Depot 04:00-04:00 ahead expected",
      ]);
    }
    expect(timeOfDay(report(book(), "08:01", { kind: "skipped", leg: 2 }).plan.arriveAt)).toBe("08:06:00");
  });

  test("with new stops keeps those that were passed, whether it names them again or not", () => {
    for (const via of [
      [grocer, chemist],
      [baker, grocer, chemist],
    ]) {
      const { legs, vehicle } = shown(
        report(book(), "08:01", { kind: "replan", via, vehicle: { id: "other" } }),
        "08:01",
      );
      expect(legs.map(({ name, state }) => `${name} ${state}`)).toEqual([
        "Baker at",
        "Grocer ahead",
        "Chemist ahead",
        "Depot ahead",
      ]);
      expect([legs[0], legs[2].plannedArriveAt]).toEqual([
        shown(book(), "08:01").legs[0],
        shown(book()).legs[1].arriveAt,
      ]);
      expect(vehicle.id).toBe("other");
    }
  });

  test("starts it late, as long as nothing but the plan says that it has left", () => {
    const trip = report(book(), "08:20", { kind: "replan", departAt: at("08:20") });
    expect(picture(trip, "08:20")[0]).toBe("Baker 20:40-22:40 ahead expected +1180");
    const seen = report(book(), "08:01", { kind: "reached", leg: 0 });
    expect(() => report(seen, "08:02", { kind: "replan", departAt: at("08:02") })).toThrow("the trip departed");
  });
});

describe("a round in traffic", () => {
  test("goes round a closure only on the leg that meets it", async () => {
    const city = await openCity(town);
    await city.incident("BC CB", { start: "08:30", end: "12:00" });
    const via = [{ position: position("c"), dwellS: 3600 }];
    expect(city.routeOf(await city.book("aa", { via, departAt: "08:10" }))).toMatch(/^BCC?HGB$/);
  });

  test("is told that a stop will be late, although it ends on time", async () => {
    const city = await openCity(town);
    const via = [
      { ...baker, dueBy: undefined },
      { ...grocer, position: position("d"), dueBy: at("08:04:30") },
      { ...grocer, notBefore: at("09:00") },
    ];
    const { id, plan } = await city.book("am", { ...ROUND, via, lastStop: undefined });
    await city.goTo("08:01");
    await city.incident("CD", { start: "08:01", end: "12:00" });
    await city.goTo("08:01:10");
    const legs = legsOf(city.trip(id), network, at("08:01:10"));
    expect([city.trip(id).reason, city.trip(id).plan.arriveAt]).toEqual(["incident", plan.arriveAt]);
    expect([clock(legs[0].departAt), legs[1].lateS > 30]).toEqual(["02:40", true]);
  });

  test("loads the forecast on each leg at the time of that leg", async () => {
    const city = await openCity(town);
    await city.stream("ad", 300, 0.5, { via: [{ position: position("b"), dwellS: 1800 }] });
    await city.goTo("08:01");
    expect(
      Math.min(city.delayS("AB", "08:07"), city.delayS("CD", "08:38") + city.delayS("BC", "08:38")),
    ).toBeGreaterThan(5);
    expect(city.delayS("CD", "08:20") + city.delayS("BC", "08:20")).toBeLessThan(1);
  });
});

describe("a tracked round", () => {
  /** The vehicle keeps to `driven`, and the server hears of it from the tracker alone. */
  function follow(driven, everyS, withSpeed) {
    const truth = routeOf(shown(driven));
    const said = [];
    let [trip, state] = [book(), startTracking()];
    for (let now = at("08:00"); now < driven.plan.arriveAt + 60_000 && !trip.ended; now += everyS * 1000) {
      while (dueAt(trip) <= now) trip = prolongStop(trip, situationAt(dueAt(trip)));
      const speedMs = withSpeed ? (isOnRoad(driven, timeOfDay(now)) ? 10 : 0) : undefined;
      const fix = { at: now, position: pointAt(truth, plannedAlongM(truth, now)).position, speedMs };
      const tracked = track(routeOf(detailsOf(trip, { atlas: network, now })), state, fix);
      state = tracked.state;
      for (const one of tracked.reports) trip = revise(trip, one, situationAt(now));
      said.push(...tracked.reports.map(({ kind, leg }) => kind + (leg ?? "")));
    }
    return { said: said.join(" "), legs: legsOf(trip, network, Infinity) };
  }

  test.each([
    [1, true],
    [1, false],
    [20, true],
    [20, false],
  ])("reports its stops and no deviation, by a fix every %i s", (everyS, withSpeed) => {
    const { said, legs } = follow(book(), everyS, withSpeed);
    expect(said).toBe("reached0 done0 reached1 done1 arrived");
    expect(Math.abs(legs[1].arriveAt - at("08:03:20"))).toBeLessThan(10_000);
  });

  test("says once that it stays longer", () => {
    const { said, legs } = follow(book({ via: [{ ...baker, dwellS: 900 }, chemist] }), 5, true);
    expect(said).toBe("reached0 stopped done0 reached1 done1 arrived");
    expect(Math.abs(legs[1].lateS - 620)).toBeLessThan(10);
  });
});

test("after any reports the final past stands, and the vehicle is off the road at each stop that is to come", () => {
  const before = ({ plan }, time) =>
    plan
      .bookings()
      .flatMap(({ segment, enterAt, exitAt }) => (enterAt < time ? [[segment, enterAt, Math.min(time, exitAt)]] : []));
  let revised = 0;
  const holds = fc.property(
    rounds,
    fc.array(fc.tuple(waits, roundReports), { maxLength: 10, size: "max" }),
    (intent, steps) => {
      let now = at("08:00");
      let [trip] = declare("van", intentOf(intent, town, now + 20_000), situationAt(now));
      for (const [waitMs, command] of steps) {
        now += waitMs;
        while (dueAt(trip) <= now) trip = prolongStop(trip, situationAt(dueAt(trip)));
        const [situation, old] = [situationAt(now), trip];
        try {
          trip = reconsider(revise(old, reportOf(command, town, now), situation), situation);
        } catch (error) {
          if (!(error instanceof Problem) || error.code === "no-route" || error.code === "off-map") throw error;
        }
        if (trip === old) continue;
        revised++;
        expect(before(trip, situation.cti)).toEqual(before(old, situation.cti));
        const drive = trip.plan.driveWithStays(network);
        const isSound = ({ segment, fromM, toM, enterAt, exitAt, broken }, index) => {
          const last = drive[index - 1];
          const follows =
            !last ||
            broken ||
            (last.exitAt === enterAt && (last.segment === segment || network.adjoins(last.segment, segment)));
          return enterAt <= exitAt && fromM <= toM && (!last || last.exitAt <= enterAt) && follows;
        };
        expect(drive.filter((stretch, index) => !isSound(stretch, index))).toEqual([]);
        const marks = drive.filter(({ via }) => via);
        expect(new Set(marks.map(({ via }) => via)).size).toBe(marks.length);

        const legs = legsOf(trip, network, now);
        const count = (all, test) => all.filter(test).length;
        const isReported = ({ arrival }) => arrival === "reported";
        expect(count(legs, isReported)).toBeGreaterThanOrEqual(count(legsOf(old, network, now), isReported));
        if (trip.ended) continue;
        // No stop is lost unless the driver says so.
        expect(count(legs, ({ state }) => state === "skipped")).toBe(
          count(trip.controls.calls, ({ skippedAt }) => skippedAt),
        );
        for (const [index, { state, arriveAt, departAt, notBefore = 0, dwellS = 0, position }] of legs
          .slice(0, -1)
          .entries()) {
          if (state !== "ahead") continue;
          const { segment, toM } = marks.find(({ via }) => via === index + 1);
          expect(distanceM(positionOf({ segment, offsetM: toM }, network), position)).toBeLessThan(1);
          expect(departAt).toBe(Math.max(arriveAt, notBefore) + 1000 * dwellS);
          expect(
            trip.plan
              .bookings()
              .some(({ enterAt, exitAt }) => Math.max(enterAt, arriveAt) < Math.min(exitAt, departAt)),
          ).toBe(false);
        }
      }
    },
  );
  fc.assert(holds, { numRuns: runs(300) });
  expect(revised).toBeGreaterThan(500);
});
