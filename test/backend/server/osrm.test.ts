import { describe, expect, test } from "vitest";
import { drawOsrmTown, serveOsrm } from "./osrm-town.ts";

const town = await drawOsrmTown();
const { ask, get, url, coordinatesOf } = await serveOsrm(town);

describe("nearest", () => {
  test("gives the nearest roads in order, with the nodes on each side", async () => {
    const { waypoints } = await ask("nearest", "p", "number=3");
    expect(waypoints.map(({ distance }) => Math.round(distance))).toEqual([100, 224, 224]);
    expect(waypoints[0]).toMatchObject({ name: "High Street", nodes: [..."AB"].map((id) => id.charCodeAt(0)) });
  });

  test("keeps to a bearing, and finds islands too", async () => {
    expect((await ask("nearest", "q", "bearings=0,20")).waypoints).toMatchObject([{ name: "Back Road" }]);
    expect((await ask("nearest", "z")).waypoints).toMatchObject([{ name: "Island Road" }]);
  });
});

describe("table", () => {
  test("each cell is what the route service answers", async () => {
    const letters = "ApDFz";
    const { durations, distances, sources } = await ask("table", letters, "annotations=duration,distance");
    for (const [i, from] of [...letters].entries()) {
      for (const [j, to] of [...letters].entries()) {
        const { routes, waypoints } = await ask("route", from + to);
        expect(durations[i][j]).toBeCloseTo(routes[0].duration, 0);
        expect(distances[i][j]).toBeCloseTo(routes[0].distance, 0);
        if (i !== j) expect(sources[i].location).toEqual(waypoints[0].location);
      }
    }
  });

  test("sources and destinations choose rows and columns, and scale_factor scales durations", async () => {
    const all = await ask("table", "ADF", "sources=all");
    expect(all).not.toHaveProperty("distances");
    expect(await ask("table", "ADF", "sources=2&destinations=1;0&scale_factor=2")).toEqual({
      code: "Ok",
      durations: [[1, 0].map((j) => expect.closeTo(2 * all.durations[2][j], 0))],
      sources: [all.sources[2]],
      destinations: [all.destinations[1], all.destinations[0]],
    });
  });

  test("a pair with no route is null, or the straight line at fallback_speed", async () => {
    expect((await ask("table", "Fz", "snapping=any")).durations).toEqual([
      [0, null],
      [null, 0],
    ]);
    const query = "snapping=any&fallback_speed=10&sources=0&annotations=distance,duration";
    expect(await ask("table", "Fz", query)).toMatchObject({
      distances: [[0, expect.closeTo(Math.hypot(200, 400), 0)]],
      durations: [[0, expect.closeTo(Math.hypot(20, 40), 0)]],
      fallback_speed_cells: [[0, 1]],
    });
    const snapped = await ask("table", "Fz", `${query}&fallback_coordinate=snapped`);
    expect(snapped.distances[0][1]).toBeCloseTo(Math.hypot(200, 500), 0);
  });

  test("the largest table is whole, though it is worked out in parts", async () => {
    const { durations } = await ask("table", "AD".repeat(50));
    expect(durations[98]).toEqual(Array(50).fill([0, durations[0][1]]).flat());
  });
});

const AD = coordinatesOf("AD");

test.each([
  ["/route/v1/driving", "InvalidUrl", "{coordinates}"],
  ["/route/v1/driving/%zz", "InvalidUrl", "%"],
  [`/trip/v1/driving/${AD}`, "InvalidService", "trip"],
  [`/route/v2/driving/${AD}`, "InvalidVersion", "v2"],
  [`/route/v1/foot/${AD}`, "InvalidOptions", "foot"],
  [`/route/v1/driving/${AD}.flatbuffers`, "InvalidOptions", "flatbuffers"],
  ["/route/v1/driving/13.4,52.5;13.4", "InvalidQuery", "coordinate 1"],
  ["/route/v1/driving/polyline(ofp_Ik_vp)", "InvalidQuery", "polyline"],
  ["/route/v1/driving/13.4,52.5;13.4,95", "InvalidValue", "coordinate 1"],
  ["/route/v1/driving/13.4,52.5", "InvalidOptions", "at least two"],
  ["/route/v1/driving/13.4,52.5;52.5,13.4", "NoSegment", "swapping"],
  [`/route/v1/driving/${AD}?banner_instructions=true`, "InvalidQuery", "banner_instructions"],
  [`/route/v1/driving/${AD}?number=2`, "InvalidQuery", "number"],
  [`/route/v1/driving/${AD}?steps=yes`, "InvalidQuery", "steps"],
  [`/route/v1/driving/${AD}?steps=true&steps=false`, "InvalidQuery", "twice"],
  [`/route/v1/driving/${AD}?annotations=congestion`, "InvalidQuery", "annotations"],
  [`/route/v1/driving/${AD}?depart_at=1772452800`, "InvalidQuery", "seconds"],
  [`/route/v1/driving/${AD}?bearings=90,10`, "InvalidOptions", "bearings"],
  [`/route/v1/driving/${AD}?bearings=400,10;`, "InvalidOptions", "bearings"],
  [`/route/v1/driving/${AD}?radiuses=-1;`, "InvalidOptions", "radiuses"],
  [`/route/v1/driving/${AD}?exclude=tunnel`, "InvalidValue", "tunnel"],
  [`/route/v1/driving/${AD}?waypoints=0`, "InvalidValue", "waypoints"],
  [`/route/v1/driving/${AD}?alternatives=4`, "TooBig", "alternatives"],
  [`/route/v1/driving/${"13.4,52.5;".repeat(500)}13.4,52.5`, "TooBig", "500"],
  [`/nearest/v1/driving/${AD}`, "InvalidOptions", "exactly one"],
  ["/nearest/v1/driving/13.4,52.5?number=0", "InvalidOptions", "number"],
  ["/nearest/v1/driving/13.4,52.5?number=101", "TooBig", "100"],
  [`/table/v1/driving/${AD}?sources=2`, "InvalidOptions", "sources"],
  [`/table/v1/driving/${AD}?fallback_speed=0`, "InvalidOptions", "fallback_speed"],
  [`/table/v1/driving/${"13.4,52.5;".repeat(100)}13.4,52.5`, "TooBig", "101 by 101"],
])("%s is refused with %s", async (path, code, cause) => {
  const { status, body } = await get(path);
  expect({ status, ...body }).toEqual({ status: 400, code, message: expect.stringContaining(cause) });
});

test("pages on other origins may read answers and refusals", async () => {
  for (const [method, path] of [
    ["GET", AD],
    ["GET", "nonsense"],
    ["OPTIONS", AD],
  ]) {
    const response = await fetch(`${url}/route/v1/driving/${path}`, { method });
    expect(response.headers.get("access-control-allow-origin")).toBe("*");
  }
});
