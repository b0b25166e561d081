import { expect, test } from "vitest";
import { faultsOf } from "../../../backend/traffic/detectors/faults.ts";
import { geh } from "../../../backend/traffic/flows/comparison.ts";
import { at } from "../../support/times.ts";

const QUARTER_MS = 900_000;
const LETTERS = { impossible: "!", "stuck-at-zero": "0", stuck: "=" };

test.each([
  ["traffic", "08:00", false, [100, 100, 100, 93, 0, 110], "......"],
  ["an error code, and more than a lane holds", "08:00", false, [-1, 700, 800], "!.!"],
  ["a loop that dies", "08:00", false, [90, 80, 0, 0, 70], "..00."],
  ["a quiet night", "01:00", true, [3, 1, 0, 0, 0, 0, 0, 0, 0, 0], ".........."],
  ["a main road with nothing by day", "10:00", true, [0, 0, 0, 0], "0000"],
  ["a side street with nothing for an hour", "10:00", false, [0, 0, 0, 0], "...."],
  ["a counter that has frozen", "08:00", false, [80, 97, 97, 97, 97, 97, 97], ".======"],
  ["a small count that repeats by chance", "03:00", false, [1, 1, 1, 1, 1, 1, 1], "......."],
])("%s", (_, time, isMain, numbers, expected) => {
  const counts = numbers.map((count, i) => ({
    count,
    start: at(time) + i * QUARTER_MS,
    end: at(time) + (i + 1) * QUARTER_MS,
  }));
  const faults = faultsOf(counts, { lanes: 1, isMain, localMs: (ms) => ms });
  expect(faults.map((fault) => LETTERS[fault] ?? ".").join("")).toBe(expected);
});

test("GEH forgives a small road a larger share", () => {
  expect([geh(150, 50), geh(1100, 1000), geh(0, 0)]).toEqual([10, expect.closeTo(3.086), 0]);
});
