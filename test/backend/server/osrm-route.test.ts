import polyline from "@mapbox/polyline";
import { describe, expect, test } from "vitest";
import { drawOsrmTown, serveOsrm } from "./osrm-town.ts";

const town = await drawOsrmTown();
const { ask, get, coordinatesOf } = await serveOsrm(town);
const best = async (letters, query) => (await ask("route", letters, query)).routes[0];
const metres = async (letters, query) => Math.round((await best(letters, query)).distance);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const near = (letter, digits = 5) => town.position(letter).map((degrees) => expect.closeTo(degrees, digits));

test("by default: one route with an overview and no steps, and the snapped waypoints", async () => {
  const totals = { distance: expect.closeTo(1400, 0), duration: expect.any(Number), weight: expect.any(Number) };
  expect(await ask("route", "pD")).toEqual({
    code: "Ok",
    routes: [
      {
        ...totals,
        weight_name: "duration",
        geometry: expect.any(String),
        legs: [{ ...totals, summary: "", steps: [] }],
      },
    ],
    waypoints: [
      { name: "High Street", location: near("m"), distance: expect.closeTo(100, 0), hint: expect.any(String) },
      { name: "High Street", location: near("D"), distance: 0, hint: expect.any(String) },
    ],
  });
});

describe("geometry", () => {
  test("the three encodings draw the same line", async () => {
    const geometry = async (format) => (await best("AF", `overview=full&exclude=toll&geometries=${format}`)).geometry;
    const line = (digits) => [..."ABEF"].map((letter) => near(letter, digits));
    expect(await geometry("geojson")).toEqual({ type: "LineString", coordinates: line(5) });
    expect(polyline.toGeoJSON(await geometry("polyline"), 5).coordinates).toEqual(line(4));
    expect(polyline.toGeoJSON(await geometry("polyline6"), 6).coordinates).toEqual(line(5));
  });

  test("an overview is simplified unless asked for in full, or not at all", async () => {
    expect((await best("AD", "geometries=geojson")).geometry.coordinates).toEqual([near("A"), near("D")]);
    expect((await best("AD", "geometries=geojson&overview=full")).geometry.coordinates).toHaveLength(4);
    expect(await best("AD", "overview=false")).not.toHaveProperty("geometry");
  });

  test("a route to where it starts has no length, but is still a line with steps", async () => {
    const { distance, geometry, legs } = await best("mm", "geometries=geojson&steps=true&annotations=true");
    expect([distance, geometry.coordinates]).toEqual([0, [near("m"), near("m")]]);
    expect(legs[0].steps.map(({ maneuver }) => maneuver.type)).toEqual(["depart", "arrive"]);
    expect(legs[0].annotation).toMatchObject({ distance: [0], duration: [0], speed: [0] });
  });

  test.each([5, 6])("coordinates may be a polyline of precision %i, escaped or not, with .json", async (precision) => {
    const encoded = polyline.fromGeoJSON({ type: "LineString", coordinates: [..."AD"].map(town.position) }, precision);
    expect(encoded).toContain("?");
    const name = precision === 6 ? "polyline6" : "polyline";
    for (const text of [encodeURIComponent(encoded), encoded]) {
      const { body } = await get(`/route/v1/car/${name}(${text}).json?overview=false`);
      expect(body.routes[0].distance).toBeCloseTo(1600, -1);
    }
  });
});

test("steps have manoeuvres and intersections, and add up to the leg", async () => {
  const [leg] = (await best("AD", "steps=true&exclude=toll&geometries=geojson")).legs;
  expect(leg.summary).toBe("High Street, Back Road");
  expect(leg.steps.map(({ maneuver, name }) => [maneuver.type, maneuver.modifier, name])).toEqual([
    ["depart", undefined, "High Street"],
    ["turn", "right", "Back Road"],
    ["end of road", "right", "High Street"],
    ["arrive", undefined, "High Street"],
  ]);
  expect(leg.steps[1]).toMatchObject({
    mode: "driving",
    driving_side: "right",
    maneuver: { location: near("B"), bearing_before: 90, bearing_after: 180 },
    geometry: { coordinates: [..."BEFC"].map((letter) => near(letter)) },
    intersections: [{ location: near("B"), bearings: [90, 180, 270], entry: [true, true, false], in: 2, out: 1 }],
  });
  expect(leg.steps[0].intersections).toEqual([{ location: near("A"), bearings: [90], entry: [true], out: 0 }]);
  expect(leg.steps[3].intersections).toEqual([{ location: near("D"), bearings: [270], entry: [true], in: 0 }]);
  for (const name of ["distance", "duration"])
    expect(sum(leg.steps.map((step) => step[name]))).toBeCloseTo(leg[name], 0);
});

test("annotations have a value for each pair of coordinates, and the OSM nodes around them", async () => {
  const { geometry, legs, duration } = await best("mD", "annotations=true&overview=full&geometries=geojson");
  const { annotation } = legs[0];
  expect(String.fromCharCode(...annotation.nodes)).toBe("ABCD");
  expect(annotation.distance.map(Math.round)).toEqual([200, 800, 400]);
  for (const name of ["duration", "weight", "speed", "datasources"]) {
    expect(annotation[name]).toHaveLength(geometry.coordinates.length - 1);
  }
  expect(sum(annotation.duration)).toBeCloseTo(duration, 0);
  expect(annotation.speed[1]).toBeCloseTo(800 / annotation.duration[1], 0);
  expect(Object.keys((await best("mD", "annotations=nodes,speed")).legs[0].annotation)).toEqual(["nodes", "speed"]);
});

describe("choosing the route", () => {
  test("alternatives come after the best route", async () => {
    const { routes } = await ask("route", "AD", "alternatives=true");
    expect(routes.map(({ distance }) => Math.round(distance))).toEqual([1600, 2000]);
  });

  test("depart_at decides which roads are open, and the server's clock is its default", async () => {
    expect(await metres("AD", "exclude=toll")).toBe(2000);
    expect((await ask("route", "AD", "exclude=toll&depart_at=2026-03-03T08:00:00+01:00")).code).toBe("NoRoute");
  });

  test("a via is driven straight through unless continue_straight is false", async () => {
    expect(await metres("AmA", "continue_straight=false")).toBe(400);
    expect(await metres("AmA")).toBeGreaterThan(800);
  });

  test("waypoints makes the other coordinates silent", async () => {
    expect((await best("AmD")).legs).toHaveLength(2);
    const { routes, waypoints } = await ask("route", "AmD", "waypoints=0;2&steps=true&annotations=nodes");
    expect([waypoints.length, routes[0].legs.length]).toEqual([2, 1]);
    expect(routes[0].legs[0].steps.map(({ maneuver }) => maneuver.type)).toEqual(["depart", "arrive"]);
    expect(String.fromCharCode(...routes[0].legs[0].annotation.nodes)).toBe("ABCD");
  });

  test("a bearing sets the direction, unless its range takes in both", async () => {
    expect(await metres("mD", "bearings=270,20;")).toBe(1800);
    expect(await metres("mD", "bearings=270,180;")).toBe(1400);
    expect((await ask("route", "mD", "bearings=0,10;&radiuses=50;")).code).toBe("NoSegment");
  });

  test("approaches=curb arrives with the destination on the driving side", async () => {
    const side = async (letters, approach) =>
      (await best(letters, `steps=true&approaches=;${approach}`)).legs[0].steps.at(-1).maneuver.modifier;
    expect([await side("Dq", "unrestricted"), await side("Dq", "curb")]).toEqual(["left", "right"]);
    expect([await side("Dp", "curb"), await side("Dp", "opposite")]).toEqual(["right", "left"]);
  });

  test("a radius limits how far a coordinate is moved", async () => {
    expect((await ask("route", "pD", "radiuses=110;unlimited")).code).toBe("Ok");
    expect((await ask("route", "pD", "radiuses=90;")).code).toBe("NoSegment");
  });

  test("a coordinate by an island moves to a road that connects, unless snapping or its radius forbids it", async () => {
    expect((await ask("route", "Az")).waypoints[1].name).toBe("Back Road");
    expect((await ask("route", "Az", "snapping=any")).code).toBe("NoRoute");
    expect((await ask("route", "Az", "radiuses=;150")).code).toBe("NoRoute");
  });

  test("a coordinate some kilometres from the roads is still routed from", async () => {
    const [lon, lat] = town.position("A");
    const { body } = await get(`/route/v1/driving/${lon},${lat + 0.03};${coordinatesOf("D")}`);
    expect(body.waypoints[0]).toMatchObject({ location: near("A"), distance: expect.closeTo(3336, -1) });
  });
});

test("hints are accepted back, and they and the waypoints can be left out", async () => {
  const first = await ask("route", "AD");
  expect(await ask("route", "AD", `hints=${first.waypoints.map(({ hint }) => hint).join(";")}`)).toEqual(first);
  expect((await ask("route", "AD", "generate_hints=false")).waypoints[0]).not.toHaveProperty("hint");
  expect(await ask("route", "AD", "skip_waypoints=true")).toEqual({ code: "Ok", routes: first.routes });
});
