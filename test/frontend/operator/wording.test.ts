import { expect, test } from "vitest";
import { localTime } from "../../../frontend/operator/local-time.ts";
import { distance, duration, plain } from "../../../frontend/operator/wording.ts";

function tickLabels(timeZone, from, to) {
  const time = localTime(timeZone);
  return time.ticks(Date.parse(from), Date.parse(to), 5).map(time.tick);
}

test("ticks fall on round local times, also where the offset is not a whole hour", () => {
  expect(tickLabels("Asia/Kathmandu", "2026-03-02T08:00Z", "2026-03-02T11:00Z")).toEqual(["14:00", "15:00", "16:00"]);
});

test("the hour that summer time skips has no tick, and the hour that it repeats is told apart by its zone", () => {
  expect(tickLabels("Europe/Stockholm", "2026-03-28T23:00Z", "2026-03-29T02:00Z")).toEqual([
    "Sun",
    "01:00",
    "03:00",
    "04:00",
  ]);

  const time = localTime("Europe/Stockholm");
  const [first, second] = [Date.parse("2026-10-25T00:30Z"), Date.parse("2026-10-25T01:30Z")];
  expect([time.minute(first), time.minute(second)]).toEqual(["02:30", "02:30"]);
  expect(time.day(first)).not.toBe(time.day(second));
});

test("a typed time is read in the map's zone, also where the clocks skip or repeat it", () => {
  const time = localTime("Europe/Stockholm");
  const read = (text, near) => new Date(time.read(text, near && Date.parse(near))).toISOString().slice(0, 16);
  expect(read("2026-07-01T08:30")).toBe("2026-07-01T06:30");
  expect(read("2026-03-29T02:30")).toBe("2026-03-29T01:30");
  expect(read("2026-10-25T02:30")).toBe("2026-10-25T00:30");
  expect(read("2026-10-25T02:30", "2026-10-25T01:20Z")).toBe("2026-10-25T01:30");
  expect(time.field(Date.parse("2026-07-01T22:30:05Z"))).toBe("2026-07-02T00:30:05");
  expect(["", "2026-13-01T08:30", "tomorrow"].map((text) => time.read(text))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test("rounding carries into the next unit", () => {
  expect([59_400, 59_600, 3_590_000, 5_400_000].map(duration)).toEqual(["59 s", "1 min", "1 h", "1 h 30 min"]);
  expect([999.4, 999.6].map(distance)).toEqual(["999 m", "1.0 km"]);
});

test("a search ignores case and accents", () => {
  expect(plain("Rua de CAMÕES")).toBe("rua de camoes");
});
