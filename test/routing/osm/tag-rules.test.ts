import { describe, expect, test } from "vitest";
import { VEHICLE_CLASSES } from "../../../routing/osm/access.ts";
import { parseDurationS, parseMetres, parseSpeedKmh, parseTonnes } from "../../../routing/osm/quantities.ts";
import { parseConditional, parseSchedule, scheduleHolds } from "../../../routing/osm/schedule.ts";
import { RULE_KEY, rulesOfWay } from "../../../routing/osm/way-rules.ts";

const tagsOf = (text) => ({ highway: "primary", ...Object.fromEntries(text.split(", ").map((tag) => tag.split("="))) });

/** One property of each direction, or undefined for a direction that cannot be driven. */
function bothWays(text, read) {
  const tags = tagsOf(text);
  // The importer shares rules between ways by these keys, so a rule that reads any other would be wrong.
  expect(rulesOfWay(Object.fromEntries(Object.entries(tags).filter(([key]) => RULE_KEY.test(key))))).toEqual(
    rulesOfWay(tags),
  );
  const { forward, backward } = rulesOfWay(tags);
  return [forward && read(forward), backward && read(backward)];
}

const _ = undefined;

test.each([
  ["maxspeed=50", 45, 45],
  ["maxspeed=30 mph", 43.5, 43.5],
  ["maxspeed=none", 95, 95],
  ["maxspeed=none, highway=motorway", 117, _],
  ["maxspeed=signals", 65, 65],
  ["maxspeed=walk", 6.3, 6.3],
  ["maxspeed=0", 65, 65],
  ["maxspeed=-30", 65, 65],
  ["maxspeed=9999", 65, 65],
  ["maxspeed=constructor", 65, 65],
  ["maxspeed=CH:urban", 45, 45],
  ["maxspeed=CH:rural", 72, 72],
  ["maxspeed=50;80", 45, 45],
  ["maxspeed:forward=30", 27, 65],
  ["maxspeed=70, maxspeed:backward=30", 63, 27],
  ["zone:maxspeed=DE:30", 27, 27],
  ["maxspeed=100, highway=residential", 50, 50],
  ["surface=gravel", 25, 25],
  ["oneway=alternating", 10, 10],
])("%s is driven at %s km/h, and back at %s", (tags, forward, backward) => {
  expect(bothWays(tags, ({ kmh }) => kmh)).toEqual([forward, backward]);
});

test.each([
  ["lanes=4", 2, 2],
  ["lanes=3", 1, 1],
  ["lanes=3, lanes:forward=2", 2, 1],
  ["lanes=5, lanes:both_ways=1", 2, 2],
  ["lanes=2, lanes:backward=2", 1, 2],
  ["lanes=1", 1, 1],
  ["lanes=0", 1, 1],
  ["lanes=1.5", 1, 1],
  ["lanes=2;3, oneway=yes", 2, _],
  ["lanes=3, oneway=-1", _, 3],
  ["lanes=many", 1, 1],
  ["highway=motorway", 2, _],
])("%s has %s lanes, and %s back", (tags, forward, backward) => {
  expect(bothWays(tags, ({ lanes }) => lanes)).toEqual([forward, backward]);
});

const ALL = "car lorry bus taxi emergency";
const LOCAL = "(car) (lorry) (bus) (taxi) emergency";

// A class in brackets may only start or end a trip there.
test.each([
  ["oneway=yes", ALL, _],
  ["oneway=-1", _, ALL],
  ["junction=roundabout", ALL, _],
  ["junction=roundabout, oneway=no", ALL, ALL],
  ["highway=motorway", ALL, _],
  ["highway=motorway, oneway=no", ALL, ALL],
  ["oneway=alternating", ALL, ALL],
  ["oneway=yes, oneway:bicycle=no", ALL, _],
  ["oneway=yes, oneway:psv=no", ALL, "bus taxi"],
  ["oneway=yes, busway=opposite_lane", ALL, "bus"],
  ["motor_vehicle:backward=no", ALL, _],
  ["access=destination", LOCAL, LOCAL],
  ["access=private", LOCAL, LOCAL],
  ["access=no, motorcar=yes", ALL, ALL],
  ["access=yes, motor_vehicle=no, bus=designated", "bus", "bus"],
  ["access=psv", "bus taxi", "bus taxi"],
  ["access=agricultural;destination", LOCAL, LOCAL],
  ["access=unknown", ALL, ALL],
  ["hgv=no", "car bus taxi emergency", "car bus taxi emergency"],
  ["highway=service, service=driveway", LOCAL, LOCAL],
  ["highway=track", LOCAL, LOCAL],
  ["highway=track, tracktype=grade1", ALL, ALL],
  ["highway=busway", "bus emergency", "bus emergency"],
  ["highway=pedestrian, motor_vehicle=delivery", LOCAL, LOCAL],
  ["route=ferry, motorcar=yes", ALL, ALL],
])("%s is open to %s, and back to %s", (tags, forward, backward) => {
  const names = ({ classes, localClasses }) =>
    VEHICLE_CLASSES.flatMap((name, i) =>
      classes & (1 << i) ? (localClasses & (1 << i) ? `(${name})` : name) : [],
    ).join(" ");
  expect(bothWays(tags, names)).toEqual([forward, backward]);
});

test.each([
  ["oneway=reversible", "reversible"],
  ["access=no", "closed to motor vehicles"],
  ["area=yes", "an area"],
  ["highway=footway", "not for motor vehicles"],
  ["highway=construction", "not for motor vehicles"],
  ["highway=pedestrian, access=yes", "not for motor vehicles"],
  ["route=ferry, foot=yes", "not for motor vehicles"],
])("%s is skipped: %s", (tags, reason) => {
  expect(rulesOfWay(tagsOf(tags))).toBe(reason);
});

test.each([
  [parseSpeedKmh, "50 km/h", 50],
  [parseSpeedKmh, "DE:zone30", 30],
  [parseMetres, "3,5 m", 3.5],
  [parseMetres, `10'0"`, 3.048],
  [parseMetres, "default", _],
  [parseTonnes, "3500 kg", 3.5],
  [parseTonnes, "3500 KG", 3.5],
  [parseTonnes, "3,500 kg", 3.5],
  [parseTonnes, "3.500kg", 3.5],
  [parseTonnes, "10,000 lbs", 4.53592],
  [parseTonnes, "3,500", 3.5],
  [parseTonnes, "7.5t", 7.5],
  [parseDurationS, "45", 2700],
  [parseDurationS, "01:30", 5400],
  [parseDurationS, "PT1H5M", 3900],
])("%o reads %s as %s", (parse, text, value) => {
  expect(parse(text)).toBe(value);
});

describe("times", () => {
  // 2 March 2026 is a Monday.
  test.each([
    ["Mo-Fr 07:00-09:00", "03-02T07:00", true],
    ["Mo-Fr 07:00-09:00", "03-02T09:00", false],
    ["Mo-Fr 07:00-09:00", "03-07T08:00", false],
    ["Mo-Fr 7:00 - 9:00, 16:00-18:00", "03-03T17:00", true],
    ["07:00-09:00; 16:00-18:00", "03-03T08:00", true],
    ["Mo-Fr 07:00-09:00, Sa 10:00-12:00", "03-07T11:00", true],
    ["Fr 22:00-06:00", "03-07T05:00", true],
    ["Fr 22:00-06:00", "03-06T05:00", false],
    ["Sa-Mo", "03-08T12:00", true],
    ["Su,PH", "03-02T12:00", false],
    ["08:00-18:00; Su off", "03-08T12:00", false],
    ["Nov-Mar", "03-31T12:00", true],
    ["Nov 15-Mar 15", "03-16T12:00", false],
    ["Mar 01-10 08:00-10:00", "03-10T09:00", true],
    ["Mar 08:00-10:00", "03-20T09:00", true],
    ["2025 Jan 01-2025 Dec 31", "03-02T12:00", false],
    ["2026 Mar 02", "03-02T12:00", true],
    ["2025 Dec 20-Jan 05", "01-05T12:00", true],
    ["2025 Dec 20-Jan 05", "01-06T12:00", false],
    ["2026 Nov-Feb", "01-06T12:00", false],
    ["24/7", "03-02T12:00", true],
  ])("%s at %s: %s", (text, time, holds) => {
    expect(scheduleHolds(parseSchedule(text), Date.parse(`2026-${time}Z`))).toBe(holds);
  });

  test.each(["wet", "sunset-sunrise", "weight>7.5", "", "2026 Mar 01-2025 May 01", "2026 Mar 20-05"])(
    "%j is not a time",
    (text) => {
      expect(parseSchedule(text)).toBeUndefined();
    },
  );

  test("a conditional tag splits only at the semicolons outside brackets", () => {
    expect(
      parseConditional("no @ (Mo 07:00-09:00; Sa); destination @ Su").map(({ value, condition }) => [value, condition]),
    ).toEqual([
      ["no", "Mo 07:00-09:00; Sa"],
      ["destination", "Su"],
    ]);
  });
});
