import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LANGUAGES } from "../../../routing/directions/language.ts";
import { stepsOf } from "../../../routing/directions/steps.ts";
import { drawMap } from "../../support/draw-map.ts";

const map = await drawMap(
  `
   A---B---C
       |   |
       D---E`,
  { ABC: { name: "High Street" }, BD: { name: "Mill Lane" }, DEC: { name: "Back Road" } },
);
const whole = (letters) => ({ segment: map.index(letters), fromM: 0, toM: map.graph.lengthOf(map.index(letters)) });
const texts = (spans, options = {}) =>
  stepsOf(map.graph, spans, { language: "en", ...options }).map(({ text }) => text);

describe("the drive of a revised trip", () => {
  test("no spans give no steps, and a trip that goes nowhere departs and arrives", () => {
    expect(texts([])).toEqual([]);
    expect(texts([{ ...whole("AB"), fromM: 50, toM: 50 }])).toEqual([
      "Head east on High Street",
      "You have arrived at your destination",
    ]);
  });

  test("a stop on the way adds nothing", () => {
    const ab = whole("AB");
    const parts = [
      { ...ab, toM: 100 },
      { ...ab, fromM: 100, toM: 100 },
      { ...ab, fromM: 100 },
    ];
    expect(texts([...parts, whole("BD")])).toEqual(texts([ab, whole("BD")]));
  });

  test("turning round in the middle of a segment is a U-turn", () => {
    const back = whole("BA");
    expect(
      texts([
        { ...whole("AB"), toM: 100 },
        { ...back, fromM: back.toM - 100 },
      ]),
    ).toContain("Make a U-turn and continue on High Street");
  });

  test("after a jump, the new road is named", () => {
    expect(texts([{ ...whole("AB"), toM: 100 }, whole("BD")])[1]).toBe("Turn right onto Mill Lane");
  });

  test("a segment of an earlier map is told by its shape and name", () => {
    const old = map.graph.segmentCount;
    const line = [map.position("B"), map.position("D")];
    const shapes = {
      lineOf: (segment) => (segment === old ? line : map.graph.lineOf(segment)),
      nameOf: (segment) => (segment === old ? "Old Lane" : map.graph.nameOf(segment)),
      lengthOf: (segment) => (segment === old ? 200 : map.graph.lengthOf(segment)),
    };
    expect(texts([whole("AB"), { segment: old, fromM: 0, toM: 200 }, whole("DE")], { shapes }).slice(1, 3)).toEqual([
      "Turn right onto Old Lane",
      "Turn left onto Back Road",
    ]);
  });

  test("any spans at all give whole sentences in any language, whose distances add up", () => {
    const share = fc.constantFrom(0, 0, 0.3, 0.5, 1, 1);
    const span = fc
      .tuple(fc.nat(map.graph.segmentCount - 1), share, share, fc.constantFrom(0, 0, 0, 1, 12))
      .map(([segment, a, b, via]) => {
        const lengthM = map.graph.lengthOf(segment);
        return { segment, fromM: Math.min(a, b) * lengthM, toM: Math.max(a, b) * lengthM, via };
      });
    fc.assert(
      fc.property(fc.array(span, { minLength: 1 }), fc.constantFrom(...LANGUAGES), (spans, language) => {
        const steps = stepsOf(map.graph, spans, { language });
        const lengthM = spans.reduce((sum, { fromM, toM }) => sum + toM - fromM, 0);
        expect(Math.abs(steps.reduce((sum, step) => sum + step.distanceM, 0) - lengthM)).toBeLessThan(0.0051);
        expect([steps[0].type, steps.at(-1).type]).toEqual(["depart", "arrive"]);
        for (const { text } of steps) expect(text).not.toMatch(/^$|[{}]|undefined|NaN/);
      }),
      { numRuns: 1000 },
    );
  });
});

describe("vias", () => {
  test("each is arrived at by its number, and the destination by none", () => {
    expect(
      texts([
        { ...whole("AB"), via: 1 },
        { ...whole("BD"), via: 12 },
        { ...whole("DE"), via: 0 },
      ]),
    ).toEqual([
      "Head east on High Street",
      "You have arrived at your 1st destination",
      "Head south on Mill Lane",
      "You have arrived at your 12th destination",
      "Head east on Back Road",
      "You have arrived at your destination",
    ]);
  });

  test("leaving one the way that it was reached is a U-turn", () => {
    expect(texts([{ ...whole("AB"), via: 1 }, whole("BA")])[2]).toBe("Make a U-turn and continue on High Street");
  });
});
