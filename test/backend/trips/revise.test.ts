import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Problem } from "../../../backend/protocol/problem.ts";
import { Intent, Report } from "../../../backend/protocol/trips.ts";
import { Atlas } from "../../../backend/traffic/atlas.ts";
import { declare } from "../../../backend/trips/declare.ts";
import { revise } from "../../../backend/trips/revise.ts";
import { dueAt, prolongStop } from "../../../backend/trips/stops.ts";
import { splitAtTime, unbrokenFrom } from "../../../backend/trips/stretches.ts";
import { statusAt } from "../../../backend/trips/trip.ts";
import { distanceM } from "../../../routing/graph/geo.ts";
import { positionOf } from "../../../routing/graph/measure.ts";
import { runs } from "../../support/chance.ts";
import { intentOf, intents, reportOf, reports, waits } from "../../support/commands.ts";
import { drawMap } from "../../support/draw-map.ts";
import { at, timeOfDay } from "../../support/times.ts";
import { drawTown, lettersOf, STEADY } from "../../support/town.ts";

//   A-a-B-b-C-c-D-d-E
//   e   f   g   h   i
//   F-j-G-k-H-l-I-m-J
const town = await drawTown();
const network = new Atlas(town.graph);
const { position } = town;
const situationAt = (now) => ({ network, router: town.router, now, cti: now - 300_000 });

/** From a to d along the High Street, leaving at 08:00: AB until 00:20, BC until 01:00, CD until 01:40, DE until 02:00. */
function book(more = {}) {
  const body = {
    start: position("a"),
    heading: 90,
    destination: position("d"),
    departAt: at("08:00"),
    speed: STEADY,
    policy: "shortest",
  };
  return declare("car", Intent.parse({ ...body, ...more }), situationAt(at("07:50")))[0];
}
const report = (trip, time, body) => revise(trip, Report.parse(body), situationAt(at(time)));
/** Each segment with the minute and second at which it is left, and a bar before a jump or a gap. */
const picture = ({ plan }) =>
  plan
    .visits(network)
    .map(
      ({ segment, exitAt, broken }) =>
        `${broken ? "| " : ""}${lettersOf(network.idOf(segment))} ${timeOfDay(exitAt).slice(3)}`,
    )
    .join(", ");
const refusal = (code, words) => expect.objectContaining({ code, message: expect.stringContaining(words) });

describe("a declared trip", () => {
  test("at a constant speed has no delays, and drives part of its first and last segment", () => {
    expect(picture(book())).toBe("AB 00:20, BC 01:00, CD 01:40, DE 02:00");
    const { plan } = book({ destination: position("k") });
    expect(plan.arriveAt - plan.departAt).toBe(Math.round(plan.distanceM * 100));
  });

  test("at half of free-flow speed takes twice as long", () => {
    const takes = (speed) => book({ speed, destination: position("k") }).plan.arriveAt - at("08:00");
    expect(takes({ model: "free-flow" })).toBe(takes({ model: "forecast" }));
    expect(takes({ model: "free-flow", factor: 0.5 }) / takes({ model: "free-flow" })).toBeCloseTo(2, 3);
  });

  test("with arriveBy leaves as late as it can", () => {
    const { plan } = book({ departAt: undefined, arriveBy: at("09:00") });
    expect([timeOfDay(plan.departAt), plan.arriveAt]).toEqual(["08:58:00", at("09:00")]);
    expect(() => book({ departAt: undefined, arriveBy: at("07:46") })).toThrow(refusal("in-the-past", "arriveBy"));
  });

  test("that starts at its destination books nothing", () => {
    const { plan } = book({ destination: position("a") });
    expect([plan.distanceM, plan.arriveAt, plan.bookings(), plan.visits(network)]).toEqual([0, at("08:00"), [], []]);
  });

  test("is planned, then driving, then presumed to have arrived", () => {
    expect(["07:59", "08:00", "08:02:01"].map((time) => statusAt(book(), at(time)))).toEqual([
      "planned",
      "driving",
      "arrived",
    ]);
  });
});

describe("a change of mind", () => {
  test("leaves the past alone and routes on from where the vehicle is", () => {
    const trip = report(book(), "08:00:30", { kind: "replan", destination: position("g") });
    expect(picture(trip)).toBe("AB 00:20, BC 01:00, CH 01:20");
    expect(trip).toMatchObject({ revision: 2, reason: "replan" });
  });

  test("before departure plans the whole trip again, at the same time unless it gives another", () => {
    expect(picture(report(book(), "07:55", { kind: "replan", destination: position("f") }))).toBe("AB 00:20, BG 00:40");
    expect(picture(report(book(), "07:55", { kind: "replan", departAt: at("08:10") }))).toMatch(/^AB 10:20/);
    expect(() => report(book(), "08:01", { kind: "replan", departAt: at("08:10") })).toThrow(
      refusal("already-departed", "departAt"),
    );
  });

  test("keeps the vias that are still ahead, and only those", () => {
    const trip = book({ via: [position("f"), position("k")], destination: position("l") });
    expect(picture(report(trip, "08:00:50", { kind: "replan", destination: position("g") }))).toBe(
      "AB 00:20, BG 01:00, GH 01:40, HC 02:00",
    );
    expect(picture(report(trip, "08:00:10", { kind: "replan", destination: position("g") }))).toContain("GH");
    expect(picture(report(trip, "08:00:10", { kind: "replan", via: [], destination: position("g") }))).toContain("BC");
  });

  test("after a presumed arrival goes on from the old destination", () => {
    const trip = report(book(), "08:03", { kind: "replan", destination: position("i") });
    expect(picture(trip)).toBe("AB 00:20, BC 01:00, CD 01:40, DE 03:20, EJ 03:40");
  });

  test("part way through a turn restriction still obeys it", async () => {
    const map = await drawMap(
      `A---B-m-C---D
               |   |
               E-x-F`,
      { AB: {}, BC: {}, CD: {}, CE: {}, DFE: {} },
      { restrictions: [{ from: "AB", via: ["BC"], to: "CE", restriction: "no_right_turn" }] },
    );
    const situation = (time) => ({ network: new Atlas(map.graph), router: map.router, now: at(time), cti: 0 });
    const intent = Intent.parse({ start: map.position("A"), destination: map.position("D"), speed: STEADY });
    const [trip] = declare("car", intent, situation("08:00"));
    const { plan } = revise(trip, { kind: "replan", destination: map.position("x") }, situation("08:01"));
    expect(plan.bookings().map(({ segment }) => lettersOf(map.graph.idOf(segment)))).toEqual(["AB", "BC", "CD", "DE"]);
  });

  test("while parked does not end the stop", () => {
    const parked = report(book(), "08:00:40", { kind: "stopped", position: position("b"), until: at("08:10") });
    expect(picture(report(parked, "08:05", { kind: "replan", destination: position("g") }))).toBe(
      "AB 00:20, BC 10:20, CH 10:40",
    );
  });
});

describe("a report with a position", () => {
  test("from a late vehicle takes back the segments that it never reached", () => {
    expect(picture(report(book(), "08:01:30", { kind: "progress", position: position("b") }))).toBe(
      "AB 00:20, BC 01:50, CD 02:30, DE 02:50",
    );
  });

  test("from an early vehicle speeds up the drive that led there", () => {
    expect(picture(report(book(), "08:00:40", { kind: "progress", position: position("c") }))).toBe(
      "AB 00:10, BC 00:30, CD 01:00, DE 01:20",
    );
  });

  test("from an early vehicle keeps what an earlier report confirmed", () => {
    const confirmed = report(book(), "08:00:40", { kind: "progress", position: position("b") });
    expect(picture(report(confirmed, "08:01:00", { kind: "progress", position: position("c") }))).toBe(
      "AB 00:20, BC 00:50, CD 01:20, DE 01:40",
    );
  });

  test.each(["off-route", "progress"])(
    "of kind %s, off the route, is joined to it at the junction where it left",
    (kind) => {
      const trip = report(book({ destination: position("l") }), "08:00:40", {
        kind,
        position: position("f"),
        heading: 180,
      });
      expect(picture(trip)).toBe("AB 00:20, BG 01:00, GH 01:40, HI 02:00");
    },
  );

  test("facing the other way is a turn in the road", () => {
    const trip = report(book(), "08:00:40", { kind: "off-route", position: position("b"), heading: 270 });
    expect(picture(trip)).toMatch(/^AB 00:20, BC 00:40, CB 01:00, .*(DE|ED)/);
  });

  test("on a route that passes the same place twice is taken for the pass that is due", () => {
    const there = book({ via: [position("c"), position("l"), position("j"), position("a")] });
    expect(picture(report(there, "08:00:45", { kind: "progress", position: position("b") }))).toMatch(
      /^AB 00:20, BC 01:05, CD 01:45, DI/,
    );
  });

  test("on a road that the route takes much later is a short cut, and the via is still to come", () => {
    const round = book({ via: [position("i")], destination: position("j") });
    const trip = report(round, "08:01:20", { kind: "progress", position: position("j"), heading: 270 });
    expect(picture(trip)).toMatch(/^AB 00:20, BG 01:00, GF 01:40, .*(EJ|JE)/);
  });

  test("does not take back a position that was reported before", () => {
    const confirmed = report(book(), "08:00:40", { kind: "progress", position: position("b") });
    const trip = report(confirmed, "08:01:30", { kind: "off-route", position: position("a"), heading: 270 });
    expect(picture(trip)).toMatch(/^AB 00:20, BC 00:50, CB 01:10, BA 01:50/);
  });

  test("from the start, before departure, leaves the departure alone", () => {
    const trip = report(book(), "07:55", { kind: "progress", position: position("a") });
    expect([trip.plan.departAt, picture(trip)]).toEqual([at("08:00"), picture(book())]);
  });

  test("from the start of a round trip, facing the way it will come back, has not driven the round", () => {
    const round = book({ via: [position("b")], destination: position("e") });
    expect(picture(report(round, "08:00", { kind: "progress", position: position("a"), heading: 270 }))).toMatch(
      /^BA 00:20, .*BC/,
    );
  });

  test("from elsewhere, before departure, is the trip's new start", () => {
    const moved = report(book(), "07:55", { kind: "off-route", position: position("h") });
    expect(picture(report(moved, "07:55", { kind: "replan", policy: "fastest" }))).toMatch(/^DI 55:20/);
  });

  test("that would have to change the final past jumps at the CTI instead", () => {
    const slow = book({ speed: { model: "constant", kmh: 3.6 } });
    expect(picture(report(slow, "08:16", { kind: "progress", position: position("b") }))).toBe(
      "AB 03:20, BC 10:00, CD 11:00, | BC 19:20, CD 26:00, DE 29:20",
    );
  });

  test("revives a trip that was presumed to have arrived, for an hour", () => {
    const late = { kind: "progress", position: position("c") };
    expect(picture(report(book(), "08:04", late))).toBe("AB 00:20, BC 01:00, CD 04:20, DE 04:40");
    expect(picture(report(book(), "08:30", late))).toBe("AB 00:20, BC 01:00, CD 01:40, DE 02:00, | CD 30:20, DE 30:40");
    expect(() => report(book(), "09:03", late)).toThrow(refusal("trip-ended", "over an hour"));
  });

  test("from before the CTI takes effect at the CTI", () => {
    const trip = report(book(), "08:05:50", { kind: "progress", position: position("b"), at: at("08:00:45") });
    expect([timeOfDay(trip.effectiveAt), picture(trip)]).toEqual([
      "08:00:50",
      "AB 00:20, BC 01:10, CD 01:50, DE 02:10",
    ]);
  });
});

describe("a stop", () => {
  const stopped = (more) => report(book(), "08:00:40", { kind: "stopped", position: position("b"), ...more });

  test("with an end holds the segment until then", () => {
    const trip = stopped({ until: at("08:20") });
    expect(picture(trip)).toBe("AB 00:20, BC 20:20, CD 21:00, DE 21:20");
    expect([statusAt(trip, at("08:19")), statusAt(trip, at("08:20")), dueAt(trip)]).toEqual([
      "stopped",
      "driving",
      undefined,
    ]);
  });

  test("ends when the vehicle resumes, sooner or later than it said", () => {
    expect(picture(report(stopped({ until: at("08:20") }), "08:10", { kind: "resumed" }))).toBe(
      "AB 00:20, BC 10:20, CD 11:00, DE 11:20",
    );
    expect(picture(report(stopped({ until: at("08:20") }), "08:21", { kind: "resumed" }))).toBe(
      "AB 00:20, BC 21:20, CD 22:00, DE 22:20",
    );
  });

  test("that outlasts the grace period stays where it was when the vehicle drives off the other way", () => {
    const trip = report(stopped({ until: at("08:30") }), "08:15", {
      kind: "resumed",
      position: position("a"),
      heading: 270,
    });
    expect(picture(trip)).toMatch(/^AB 00:20, BC 14:20, CB 14:40, BA 15:20/);
  });

  test("that its own end has overtaken is ignored", () => {
    const resumed = report(book(), "08:01", { kind: "resumed", seq: 2 });
    expect(report(resumed, "08:01", { kind: "stopped", position: position("b"), seq: 1 })).toBe(resumed);
    expect(report(resumed, "08:01", { kind: "stopped", position: position("b"), at: at("08:00:40") })).toBe(resumed);
  });

  test("is cut short, and the drive is not hurried, when the vehicle turns up further on", () => {
    const trip = report(stopped({ until: at("08:20") }), "08:10", { kind: "progress", position: position("c") });
    expect(picture(trip)).toBe("AB 00:20, BC 09:40, CD 10:20, DE 10:40");
  });

  test("with no end is booked five minutes at a time, is lost after two hours, and can come back", () => {
    let trip = stopped();
    expect(picture(trip)).toBe("AB 00:20, BC 06:00, CD 06:40, DE 07:00");
    trip = prolongStop(trip, situationAt(dueAt(trip)));
    expect(picture(trip)).toBe("AB 00:20, BC 11:00, CD 11:40, DE 12:00");
    while (dueAt(trip)) trip = prolongStop(trip, situationAt(dueAt(trip)));
    expect([trip.ended, trip.plan.arriveAt, trip.revision]).toEqual(["lost", at("10:00:40"), 26]);
    expect(picture(report(trip, "12:00", { kind: "resumed" }))).toBe(
      "AB 00:20, BC 00:40, | BC 00:20, CD 01:00, DE 01:20",
    );
  });
});

describe("an ending", () => {
  test.each(["arrived", "cancelled"])("%s frees all that is still booked, for good", (kind) => {
    const trip = report(book(), "08:00:30", { kind });
    expect([picture(trip), statusAt(trip, at("08:00:30"))]).toEqual(["AB 00:20, BC 00:30", kind]);
    expect(report(trip, "08:00:35", { kind })).toBe(trip);
    expect(() => report(trip, "08:00:40", { kind: "progress", position: position("b") })).toThrow(
      refusal("trip-ended", kind),
    );
  });

  test("before departure leaves nothing booked", () => {
    expect(report(book(), "07:55", { kind: "cancelled" }).plan.bookings()).toEqual([]);
  });

  test("after a presumed arrival is taken, however late", () => {
    for (const time of ["08:10", "11:00"])
      expect(picture(report(book(), time, { kind: "arrived" }))).toBe(picture(book()));
  });
});

test("a revision that keeps the route and the pace moves no booking, not even by a millisecond", () => {
  const trip = book({ speed: { model: "constant", kmh: 47.3 }, destination: position("m") });
  for (let ms = 137; ms < 100_000; ms += 1733) {
    const [now, [ahead]] = [at("08:00") + ms, splitAtTime(trip.plan.drive(network), at("08:00") + ms)[1]];
    const here = positionOf({ segment: ahead.segment, offsetM: ahead.fromM }, network).map(
      (degrees) => +degrees.toFixed(6),
    );
    expect(revise(trip, { kind: "progress", position: here }, situationAt(now)).plan.bookings()).toEqual(
      trip.plan.bookings(),
    );
    expect(revise(trip, { kind: "replan" }, situationAt(now)).plan.bookings()).toEqual(trip.plan.bookings());
  }
});

test("a repeated or overtaken report has no effect", () => {
  const second = { kind: "progress", position: position("c"), at: at("08:01:30"), seq: 2 };
  const trip = report(book(), "08:01:30", second);
  expect(report(trip, "08:01:35", second)).toBe(trip);
  expect(report(trip, "08:01:35", { kind: "stopped", position: position("b"), seq: 1 })).toBe(trip);
  expect(report(trip, "08:01:35", { kind: "stopped", position: position("b"), at: at("08:00:40") })).toBe(trip);
  expect(report(trip, "08:01:35", { kind: "cancelled", at: at("08:00:40") }).plan.arriveAt).toBe(at("08:01:30"));
});

test("any reports keep the final past, leave one connected drive, and put the vehicle where it said", () => {
  const seen = { revised: 0, broken: 0 };
  const before = ({ plan }, time) =>
    plan
      .bookings()
      .flatMap((booking) => (booking.enterAt < time ? { ...booking, exitAt: Math.min(booking.exitAt, time) } : []));

  const holds = fc.property(
    intents,
    fc.array(fc.tuple(waits, reports), { maxLength: 12, size: "max" }),
    (intent, steps) => {
      let now = at("08:00");
      let [trip] = declare("car", intentOf(intent, town, now + 20_000), situationAt(now));
      for (const [waitMs, command] of steps) {
        now += waitMs;
        while (dueAt(trip) <= now) trip = prolongStop(trip, situationAt(dueAt(trip)));
        const [situation, sent, old] = [situationAt(now), reportOf(command, town, now), trip];
        try {
          trip = revise(old, sent, situation);
        } catch (error) {
          if (!(error instanceof Problem) || error.code === "no-route" || error.code === "off-map") throw error;
        }
        if (trip === old) continue;
        seen.revised++;

        expect(before(trip, situation.cti)).toEqual(before(old, situation.cti));
        const hasFix = sent.position || sent.kind === "resumed" || old.plan.arriveAt < trip.effectiveAt;
        if (!hasFix && sent.departAt === undefined)
          expect(before(trip, trip.effectiveAt)).toEqual(before(old, trip.effectiveAt));

        const drive = trip.plan.drive(network);
        drive.forEach((stretch, index) => {
          const last = drive[index - 1];
          expect(stretch.enterAt <= stretch.exitAt && stretch.fromM <= stretch.toM).toBe(true);
          if (last) expect(stretch.enterAt).toBeGreaterThanOrEqual(last.exitAt);
          if (last && !stretch.broken)
            expect(last.segment === stretch.segment || network.adjoins(last.segment, stretch.segment)).toBe(true);
        });
        const jump = drive[unbrokenFrom(drive)];
        const isNew =
          jump.broken && !old.plan.drive(network).some(({ broken, enterAt }) => broken && enterAt === jump.enterAt);
        if (isNew && hasFix) expect([jump.enterAt, ++seen.broken > 0]).toEqual([situation.cti, true]);

        const endsAt = (stretches) =>
          positionOf({ segment: stretches.at(-1).segment, offsetM: stretches.at(-1).toM }, network);
        if (!trip.ended) expect(distanceM(endsAt(drive), trip.controls.destination)).toBeLessThan(1);
        const [next] = splitAtTime(drive, trip.effectiveAt)[1];
        if (sent.position && next && trip.effectiveAt > situation.cti) {
          // A fix that is within a GPS's error of the route is put on the route.
          expect(
            distanceM(positionOf({ segment: next.segment, offsetM: next.fromM }, network), sent.position),
          ).toBeLessThan(15.5);
        }
      }
    },
  );
  fc.assert(holds, { numRuns: runs(1000) });
  expect(Math.min(seen.revised / 10, seen.broken)).toBeGreaterThan(40);
});
