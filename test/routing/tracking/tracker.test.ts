import { describe, expect, test } from "vitest";
import { afterRefusal } from "../../../routing/tracking/tracker.ts";
import { fix, fixes, phone, place, plan, timeOf } from "./drives.ts";

const line = (...numbers) => numbers.flatMap((x, i) => (i % 2 === 0 ? [[x, numbers[i + 1]]] : []));
const east = plan(line(0, 0, 3000, 0));
const upTo = (s, options) => phone(east).feed(fixes(0, s, east.point, options));
const turnNorth = (s) => [1000, (s - 100) * 10];
const drift = (x) => (s) => [x + 25 * Math.sin(s * 1.7), 25 * Math.cos(s * 0.9)];

describe("a drive", () => {
  test("on plan says nothing until it arrives, and then says so once", () => {
    expect(upTo(400).said()).toEqual(["arrived 298"]);
    expect(phone(east).progress()).toBeUndefined();
    expect(upTo(100).progress()).toMatchObject({
      alongM: expect.closeTo(1000, 0),
      remainingM: expect.closeTo(2000, 0),
      heading: expect.closeTo(90),
      onRoute: true,
      lateMs: 0,
    });
  });

  test("that takes a wrong turn says so at the third fix beyond 50 m, with its heading", () => {
    const turned = upTo(100).feed(fixes(101, 120, (s) => [1000, (s - 100) * 11]));
    expect(turned.reports).toEqual([{ kind: "off-route", at: timeOf(107), position: place([1000, 77]), heading: 0 }]);
    expect(turned.progress().onRoute).toBe(false);
  });

  test("with sparse fixes needs one that is clearly off, or two that are barely so", () => {
    const aside = (north) => upTo(90, { everyS: 15 }).feed(fixes(105, 150, (s) => [s * 10, north], { everyS: 15 }));
    expect(aside(130).said()).toEqual(["off-route 105"]);
    expect(aside(60).said()).toEqual(["off-route 120"]);
  });

  test.each([
    ["slow", 5, 1],
    ["fast", 20, -1],
  ])("that is %s reports its progress once", (_, speedMs, sign) => {
    const driven = phone(east).feed(fixes(0, 140, (s) => [s * speedMs, 0]));
    expect(driven.kinds()).toEqual(["progress"]);
    expect(driven.progress().lateMs * sign).toBeGreaterThan(20_000);
  });

  test("is on plan anywhere within a segment's booking", () => {
    const [enterAt, exitAt] = [0, 300].map((s) => new Date(timeOf(s)).toISOString());
    const queue = plan(line(0, 0, 3000, 0), { segments: [{ enterAt, exitAt, distanceM: 3000 }] });
    expect(phone(queue).feed(fixes(0, 290, (s) => [Math.max(0, s - 150) * 20, 0])).reports).toEqual([]);
  });

  test("that waits at its start, or is elsewhere, before it is due to leave says nothing", () => {
    const later = plan(line(0, 0, 3000, 0), { departS: 1000 });
    const waiting = phone(later).feed(fixes(0, 100, (s) => [0, 1000 - s * 10]));
    waiting.feed(fixes(101, 1000, drift(0)), fixes(1001, 1100, later.point));
    expect(waiting.reports).toEqual([]);
  });

  test("that starts in a yard is not off the route on its way to the road", () => {
    const fromYard = plan(line(0, 0, 3000, 0), { start: place([0, 120]) });
    const leaving = phone(fromYard).feed(fixes(0, 12, (s) => [0, 120 - s * 10]));
    expect(leaving.feed(fixes(13, 60, (s) => [(s - 12) * 10, 0])).reports).toEqual([]);
  });

  test("that parks just short of its destination has arrived", () => {
    expect(
      upTo(292)
        .feed(fixes(293, 600, () => [2920, 0]))
        .kinds(),
    ).toEqual(["progress", "arrived"]);
  });
});

describe("fixes that cannot be believed", () => {
  test.each([
    ["null-island", { position: [0, 0] }],
    ["invalid", { position: [NaN, 91] }],
    ["future", { at: timeOf(600), receivedAt: timeOf(101) }],
    ["future", { at: timeOf(7200) }],
    ["future", { at: timeOf(365 * 86_400) }],
    ["too-old", { at: timeOf(101 - 1024 * 7 * 86_400) }],
    ["inaccurate", { position: place([1000, 150]), accuracyM: 200 }],
    ["repeated", { at: timeOf(100) }],
    ["jump", { position: place([1000, 2000]) }],
    ["jump", { position: place([3000, 0]) }],
  ])("are dropped as %s, and change nothing: %j", (reason, fields) => {
    const driven = upTo(100).feed(fix(101, [1010, 0], fields), fixes(102, 300, east.point));
    expect([driven.dropped, driven.said()]).toEqual([[reason], ["arrived 298"]]);
  });

  test.each([15, 30, 60])("include a jump of 2 km among fixes %i s apart", (everyS) => {
    const jumping = (s) => (s === 120 ? [1200, 2000] : east.point(s));
    expect(
      phone(east)
        .feed(fixes(0, 300, jumping, { everyS }))
        .kinds(),
    ).toEqual(["arrived"]);
  });

  test("include a wild first fix, which the next ones overrule", () => {
    expect(
      phone(east)
        .feed(fix(0, [0, 2000]), fixes(1, 300, east.point))
        .kinds(),
    ).toEqual(["arrived"]);
  });

  test("are given the room that their stated accuracy asks for", () => {
    expect(upTo(100).feed(fixes(101, 130, (s) => [s * 10, 70], { accuracyM: 45 })).reports).toEqual([]);
  });

  test("do not include a negative speed, heading or accuracy, which are unknown", () => {
    expect(upTo(300, { speedMs: -1, heading: -1, accuracyM: -1 }).said()).toEqual(["arrived 298"]);
  });
});

describe("standing", () => {
  test("at a red light is no stop", () => {
    const waited = upTo(100).feed(fixes(101, 220, drift(1000)));
    expect(waited.feed(fixes(221, 300, (s) => east.point(s - 120))).kinds()).toEqual(["progress"]);
  });

  test("for long is one stop however the fixes drift, and driving on ends it", () => {
    const parked = upTo(100).feed(fixes(101, 140, drift(1000)));
    const { alongM } = parked.progress();
    expect(parked.feed(fixes(141, 1000, drift(1000))).progress().alongM).toBe(alongM);
    parked.feed(fixes(1001, 1030, (s) => east.point(s - 900)));
    expect(parked.kinds()).toEqual(["progress", "stopped", "resumed"]);
  });

  test("in a break that the driver declared says nothing, unless it lasts too long", () => {
    const resting = upTo(100);
    const stoppedUntil = new Date(timeOf(700)).toISOString();
    resting.route = plan(line(0, 0, 3000, 0), { revision: 2, reason: "stopped", stoppedUntil });
    expect(resting.feed(fixes(101, 900, drift(1000))).said()).toEqual(["stopped 721"]);
  });
});

describe("a stop of which only the street is known", () => {
  const leg = (x, radiusM) => {
    const time = new Date(timeOf(x / 10)).toISOString();
    const times = { arriveAt: time, departAt: time, plannedArriveAt: time };
    return { position: place([x, 0]), radiusM, dwellS: 120, distanceM: 1500, state: "ahead", ...times };
  };
  const waiting = (radiusM, seconds) => {
    const round = plan(line(0, 0, 3000, 0), { via: [place([1500, 0])], legs: [leg(1500, radiusM), leg(3000, 300)] });
    const stand = (s) => [10 * Math.max(Math.min(s, 125), s - seconds), 0];
    return phone(round).feed(fixes(0, 275 + seconds, stand, { everyS: 5 }));
  };
  const calls = (van) => van.kinds().filter((kind) => kind !== "progress");

  test("is reached by parking on that street, and so is the last", () => {
    const van = waiting(300, 120);
    expect(calls(van)).toEqual(["reached", "done"]);
    expect(calls(van.feed(fixes(400, 520, () => [2750, 0], { everyS: 5 })))).toEqual(["reached", "done", "arrived"]);
  });

  test("is not reached at a red light, nor beyond the street", () => {
    expect(calls(waiting(300, 60))).toEqual([]);
    expect(calls(waiting(200, 120))).toEqual([]);
  });
});

describe("hard roads", () => {
  test("after a tunnel, tracking picks up", () => {
    expect(
      upTo(50)
        .feed(fixes(200, 300, east.point))
        .said(),
    ).toEqual(["arrived 298"]);
  });

  test("turning back along the same road is a deviation", () => {
    const back = upTo(100).feed(fixes(101, 130, (s) => east.point(200 - s)));
    expect(back.reports).toMatchObject([{ kind: "off-route", heading: 270 }]);
  });

  test("a parallel road 20 m away is none", () => {
    expect(
      phone(east)
        .feed(fixes(0, 300, (s) => [s * 10, 20]))
        .kinds(),
    ).toEqual(["arrived"]);
  });

  test("a destination just behind the start is not reached by a fix that errs towards it", () => {
    const block = plan(line(0, 0, 100, 0, 100, 100, -100, 100, -100, 0, -40, 0));
    expect(
      phone(block)
        .feed(fix(0, [-38, 0]), fixes(1, 40, block.point))
        .kinds(),
    ).toEqual([]);
  });

  test("a round trip has not arrived as it sets off", () => {
    const round = plan(line(0, 0, 500, 0, 500, 500, 0, 500, 0, 0), { via: [place([500, 500])] });
    expect(
      phone(round)
        .feed(fix(-1, [0, 15]), fixes(0, 200, round.point))
        .kinds(),
    ).toEqual(["arrived"]);
    expect(
      phone(round)
        .feed(fix(-1, [0, 15]), fixes(0, 190, round.point))
        .kinds(),
    ).toEqual([]);
  });
});

describe("a new plan", () => {
  test("that has given the vehicle up ends nowhere near its destination, and is answered with where it is", () => {
    const silent = upTo(100);
    silent.route = plan(line(0, 0, 1500, 0), { revision: 2, reason: "lost", status: "lost" });
    expect(silent.feed(fixes(148, 200, east.point)).said()).toEqual(["progress 148"]);
  });

  test("that was refused is asked for again further on", () => {
    const turned = upTo(100).feed(fixes(101, 110, turnNorth));
    turned.state = afterRefusal(turned.state);
    expect(turned.feed(fixes(111, 125, turnNorth)).kinds()).toEqual(["off-route"]);
    expect(turned.feed(fixes(126, 160, turnNorth)).kinds()).toEqual(["off-route", "off-route"]);
  });

  test("that does not come leaves one report, however long the vehicle strays", () => {
    const weaving = (s) => [s * 10, s % 40 < 20 ? 0 : 90];
    expect(
      phone(east)
        .feed(fixes(0, 250, weaving))
        .kinds(),
    ).toEqual(["off-route"]);
  });

  test("is followed from where the vehicle is by then", () => {
    const turned = upTo(100).feed(fixes(101, 130, turnNorth));
    turned.route = plan(line(0, 0, 1000, 0, 1000, 500, 3000, 500), { revision: 2, reason: "off-route" });
    expect(turned.progress()).toMatchObject({ onRoute: true, alongM: expect.closeTo(1300, 0) });
    expect(turned.feed(fixes(131, 350, turned.route.point)).kinds()).toEqual(["off-route", "arrived"]);
  });

  test("that cannot reach a road that the map lacks is asked for ever more rarely", () => {
    const lost = upTo(100);
    for (const one of fixes(101, 500, turnNorth))
      lost.feed(one).route = plan(line(0, 0, 3000, 0), { revision: 1 + lost.reports.length });
    expect(lost.kinds()).toEqual(Array(5).fill("off-route"));
  });

  test("with a jump in its past is followed from after the jump", () => {
    const segments = [0, 100].map((s) => ({
      enterAt: new Date(timeOf(s)).toISOString(),
      exitAt: new Date(timeOf(s + 100)).toISOString(),
      distanceM: 1000,
    }));
    const jumped = plan(line(0, 0, 1000, 0, 1000, 700, 2000, 700), { segments, unbrokenFrom: 1 });
    expect(
      phone(jumped)
        .feed(fix(150, [1500, 700]))
        .progress().alongM,
    ).toBeCloseTo(1500, 0);
  });
});
