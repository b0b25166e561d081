import { expect, test } from "vitest";
import { IncidentRequest } from "../../../../backend/protocol/incidents.ts";
import { Atlas } from "../../../../backend/traffic/atlas.ts";
import { incidentOf } from "../../../../backend/traffic/incidents/decide.ts";
import { drawMap } from "../../../support/draw-map.ts";
import { at } from "../../../support/times.ts";
import { drawTown, lettersOf } from "../../../support/town.ts";

//   A-a-B-b-C-c-D-d-E
//   e   f   g   h   i      D to I is one way
//   F-j-G-k-H-l-I-m-J
const town = await drawTown();

function placing(map) {
  const atlas = new Atlas(map.graph);
  const place = (where) =>
    incidentOf(IncidentRequest.parse({ effect: "closed", ...where }), { atlas, now: at("08:00") })
      .segments.map((segment) => lettersOf(atlas.idOf(segment)))
      .join(" ");
  const line = (letters, more, type = "LineString") =>
    place({ geometry: { type, coordinates: [...letters].map(map.position) }, ...more });
  return { place, line };
}
const { place, line } = placing(town);
const sorted = (text) => text.split(" ").sort().join(" ");
const moved = (letter, eastM, northM) => {
  const [lon, lat] = town.position(letter);
  return [lon + eastM / 67_700, lat + northM / 111_195];
};

test("segments and a road's name", () => {
  expect(place({ segments: ["BC", "BC", "DI"].map(town.segment), bothDirections: true })).toBe("BC DI CB");
  expect(sorted(place({ road: "rua de camões" }))).toBe("FG GF GH HG HI IH IJ JI");
});

test("a point takes both directions of the nearest road, or the one of its heading", () => {
  const geometry = { type: "Point", coordinates: [...moved("b", 0, 20), 35] };
  expect([sorted(place({ geometry })), place({ geometry, heading: 260 })]).toEqual(["BC CB", "CB"]);
  const nearJunction = { type: "Point", coordinates: moved("B", 20, -40) };
  expect(sorted(place({ geometry: nearJunction, road: "High Street" }))).toBe("BC CB");
});

test.each([
  ["BbCcD", "BC CD"],
  ["DB", "DC CB"],
  ["ad", "AB BC CD DE"],
  ["aBfGk", "AB BG GH"],
  ["ABGFA", "AB BG GF FA"],
  ["DI", "DI"],
])("the line %s runs along %s", (letters, segments) => {
  expect([line(letters), line(letters, {}, "MultiPoint")]).toEqual([segments, segments]);
});

test("a line drawn roughly catches no cross street, nor the segment that it overshoots into", () => {
  const coordinates = [moved("B", -8, -9), moved("b", 0, 12), moved("C", 1, -14), moved("c", 0, 7), moved("D", 9, -12)];
  expect(place({ geometry: { type: "LineString", coordinates } })).toBe("BC CD");
});

test("a line of a few metres, and one that leaves the map", () => {
  const along = (...coordinates) => place({ geometry: { type: "LineString", coordinates } });
  expect(along(moved("b", 4, 0), moved("b", -4, 0))).toBe("CB");
  expect(along(moved("C", 0, 0), moved("C", 300_000, 0))).toBe("CD DE");
});

test("a polygon takes every segment with a part in it", () => {
  const ring = [moved("a", 0, 50), moved("b", 0, 50), moved("b", 0, -50), moved("a", 0, -50), moved("a", 0, 50)];
  expect(sorted(place({ geometry: { type: "Polygon", coordinates: [ring] } }))).toBe("AB BA BC BG CB GB");
  const geometry = { type: "MultiPolygon", coordinates: [[ring]] };
  expect(sorted(place({ geometry, road: "High Street" }))).toBe("AB BA BC CB");
});

test("a line keeps to its carriageway, and both directions do not take in another street", async () => {
  const { line } = placing(
    await drawMap(
      `W-----X-----Y
       A-----B-----C
       D-----E-----F`,
      {
        ABC: { name: "Avenue", oneway: "yes" },
        FED: { name: "Avenue", oneway: "yes" },
        YXW: { name: "Lane", oneway: "yes" },
        WAD: {},
        XBE: {},
        YCF: {},
      },
      { metresPerCell: 20 },
    ),
  );
  expect([line("ABC"), line("FD")]).toEqual(["AB BC", "FE ED"]);
  expect(line("FD", { bothDirections: true })).toBe("FE ED AB BC");
  expect(line("YW", { bothDirections: true })).toBe("YX XW");
  expect(() => line("WY")).toThrow("runs against a one-way road");
});

test("two points follow the bends of their road, and not a short cut", async () => {
  const { line } = placing(
    await drawMap(
      `A-a-B---E-e-F
       .   |   |
       .   C---D`,
      { ABCDEF: { name: "Crescent" }, BE: { name: "Short Cut" } },
    ),
  );
  expect(line("ae", {}, "MultiPoint")).toBe("AB BE EF");
  expect(line("ae")).toBe(line("aBCDEe"));
});

test.each([
  [{}, "segments: is required, unless road or geometry"],
  [{ segments: [town.segment("AB"), "9:9:9"] }, 'segments[1]: the map has no segment "9:9:9"'],
  [{ segments: [town.segment("AB")], road: "High Street" }, "segments: give these, or road or geometry"],
  [{ road: "Low Street" }, 'road: the map has no road named "Low Street"'],
  [{ road: "High Street", heading: 90 }, "heading: goes only with"],
  [{ geometry: { type: "Point", coordinates: moved("b", 0, 300) } }, "geometry: has no road within 100 m"],
  [{ geometry: { type: "Point", coordinates: town.position("b").toReversed() } }, "swapping lon and lat"],
  [{ geometry: { type: "LineString", coordinates: ["I", "D"].map(town.position) } }, "against a one-way road"],
  [{ geometry: { type: "LineString", coordinates: [-99, -20, 0, 20, 99].map((m) => moved("b", 0, m)) } }, "no road"],
  [{ geometry: { type: "LineString", coordinates: [town.position("A"), [0, 0]] } }, "the limit is 500 km"],
  [{ road: "High Street", effect: "speed" }, 'kmh: is required with "speed"'],
  [{ road: "High Street", lanesLost: 1 }, 'lanesLost: goes with the effect "lanes", not "closed"'],
  [{ road: "High Street", start: at("10:00"), end: at("09:00") }, "is not after the start"],
  [{ road: "High Street", end: at("07:00") }, "has passed"],
])("%j is refused", (where, cause) => {
  expect(() => place(where)).toThrow(cause);
});
