import { describe, expect, test } from "vitest";
import { wrongMatrix } from "./city-data.ts";
import { runsInto } from "./closure.ts";
import { agreementOf } from "./counts.ts";
import { shareOf, timeOf } from "./demand.ts";
import { arrivalError, figuresOf, meanOfSeeds, quantile } from "./figures.ts";
import { planOf, reportDue } from "./reporting.ts";
import { Census, countErrors } from "./road-counts.ts";
import { commands, decodeMessage, encodeMessage } from "./traci-wire.ts";

const bytes = (hex) => Buffer.from(hex.replace(/\s/g, ""), "hex");

describe("TraCI", () => {
  test("a message and each of its commands begin with a length that counts itself", () => {
    expect(encodeMessage([commands.stepTo(10), commands.edgeOf("é")])).toEqual(
      bytes("00000017  0a 02 4024000000000000  09 a4 50 00000002 c3a9"),
    );
  });

  test("a command too long for one byte of length gets four", () => {
    const ofEdge = (letters) => commands.setRoute("v", ["e".repeat(letters)]);
    expect([ofEdge(238).length, ofEdge(238)[0]]).toEqual([255, 255]);
    expect(ofEdge(239)).toHaveLength(260);
    expect(ofEdge(239).subarray(0, 7)).toEqual(bytes("00 00000104 c4 57"));
  });

  test("answers come back in the order of the commands", () => {
    const message = bytes(`00000000
      07 c4 00 00000000
      07 a4 00 00000000  0f b4 50 00000001 76 0c 00000002 6162
      07 a4 00 00000000  00 00000015 b4 56 00000001 76 0b 4029000000000000
      07 ab 00 00000000  16 bb 7a 00000000 0e 00000002 00000001 61 00000001 62
      07 02 00 00000000  00000000`);
    expect(decodeMessage(message)).toEqual([undefined, "ab", 12.5, ["a", "b"], undefined]);
  });

  test("a refusal is an error with SUMO's reason", () => {
    expect(() => decodeMessage(bytes("0000000d 09 c4 ff 00000002 6e6f"))).toThrow("0xc4: no");
  });
});

describe("reporting", () => {
  const plan = (unbrokenFrom, ...rows) => {
    const iso = (seconds) => new Date(timeOf(seconds)).toISOString();
    const segments = rows.map(([id, enterS, exitS]) => ({ id, enterAt: iso(enterS), exitAt: iso(exitS) }));
    return planOf({ segments, unbrokenFrom, arriveAt: segments.at(-1).exitAt }, (id) => id[0]);
  };
  const long = plan(0, ["a", 0, 100], ["b1", 100, 150], ["b2", 150, 200], ["c", 200, 1000], ["d", 1000, 1100]);

  test.each([
    ["b", 281, undefined],
    ["b", 282, "progress"],
    ["b", 1, undefined],
    ["d", 970, undefined],
    ["d", 969, "progress"],
    ["d", 1130, undefined],
    ["d", 1131, "progress"],
    ["x", 100, "off-route"],
  ])("on %s at %i s, the report due is %s", (edge, nowS, kind) => {
    expect(reportDue(long, edge, nowS)).toBe(kind);
  });

  test("only the part after a jump counts, and the later of two visits", () => {
    const looped = plan(1, ["x", 0, 10], ["a", 10, 20], ["b", 20, 300], ["a", 300, 310]);
    expect([reportDue(looped, "x", 5), reportDue(looped, "a", 305)]).toEqual(["off-route", undefined]);
  });

  test("a plan runs into a closure that it has yet to enter, unless that is over by then", () => {
    const meets = (nowS, endS) => runsInto({ edge: "c", endS }, long, nowS);
    expect([meets(100, 201), meets(100, 200), meets(210, 900)]).toEqual([true, false, false]);
  });
});

describe("figures", () => {
  test("quantiles, the error of arrival times and the mean of seeds", () => {
    expect(quantile([100, 9, 20, 30], 0.5)).toBe(25);
    expect(arrivalError({ a: 50, b: 220, c: 130 }, { a: 100, b: 200, c: 100, unseen: 1 })).toBe(0.3);
    expect(meanOfSeeds([{ live: { meanS: 1 } }, { live: { meanS: 4 } }])).toEqual({ live: { meanS: 2.5 } });
  });

  test("each group of drivers is compared with the same drivers", () => {
    const trips = [{ id: "a" }, { id: "b" }];
    const outcomes = {
      static: { tripS: { a: 200, b: 1 } },
      "live-declaring": { tripS: { a: 1, b: 100 } },
      fastest: { tripS: { a: 220, b: 90 } },
    };
    expect(figuresOf("fastest", outcomes, { trips, declaring: shareOf(trips, 0.5), others: [trips[0]] })).toMatchObject(
      {
        meanS: 155,
        declaringToLive: 0.9,
        othersToStatic: 1.1,
      },
    );
  });

  test("a forecast is held against the count at its own time, and errors on two roads do not cancel", async () => {
    const [high, ring] = ["High", "Ring"].map((name) => ({ name, highway: "primary" }));
    const lane = { name: "Lane", highway: "residential" };
    const on = (...edges) => edges.map((edge) => ({ edge, state: "on-road" }));
    const forecast = () => [high, high, high, lane].map((edge) => ({ edge, count: 1 }));
    const census = new Census(600);
    await census.take(300, on(ring, ring, ring), forecast);
    await census.take(600, [...on(high, high, ring, lane), { edge: ring, state: "waiting" }], forecast);
    expect(countErrors(census.samples())).toEqual({
      "5 min": {
        High: { meanCount: 2, error: 1, share: 0.5, asNowError: 2, asNowShare: 1 },
        Ring: { meanCount: 1, error: 1, share: 1, asNowError: 2, asNowShare: 2 },
        "all main roads": { meanCount: 3, error: 2, share: 2 / 3, asNowError: 4, asNowShare: 4 / 3 },
      },
    });
  });
});

describe("the case `background`", () => {
  test("every cell is wrong by 30 %, some each way", () => {
    const trips = Array.from({ length: 200 }, (_, index) => ({ origin: index % 20, target: 0 }));
    const cells = wrongMatrix(trips, String, 1);
    expect([cells.length, new Set(cells.map(({ vehicles }) => vehicles))]).toEqual([20, new Set([7, 13])]);
  });

  test("a forecast is held against the quarter of an hour that begins 15 minutes after it", () => {
    const counts = [0, 0, 0, 0, 20, 25, 30, 0].map((count) => ({ busy: { count }, quiet: { count: 1 } }));
    const agreement = (busy) => agreementOf([{ nowS: 300, vph: { busy } }], counts, [{ id: "busy" }, { id: "quiet" }]);
    expect([agreement(390), agreement(395)]).toEqual([
      { all: 1, busy: 1 },
      { all: 0.5, busy: 0 },
    ]);
  });
});
