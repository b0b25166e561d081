import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { distanceM } from "../../../routing/graph/geo.ts";
import { BERLIN, drawBorough, FIJI, START } from "./places.ts";

//   . p   q r   s
//   .   1     2
//   A---B---C---D
//   |   3   | 4 |
//   | t   u |v  |w
//   |       |   |
//   E---F---G---H
//   .      k    x
const boroughs = { Berlin: await drawBorough(BERLIN), Fiji: await drawBorough(FIJI) };

describe.each(Object.entries(boroughs))("in %s", (_, borough) => {
  const { call, drive, line, point, polygon, polygons, position, segment } = borough;
  const metres = (...parts) => Math.round(call(...parts));
  const hectares = (geometry) => Math.round(call("ST_Area", geometry) / 1000) / 10;
  const expectAt = (geometry, letter) => expect(distanceM(geometry.coordinates, position(letter))).toBeLessThan(0.1);
  const ring = polygon("pAExws", "1243");

  test("lengths and areas are in metres, and holes are left out", () => {
    expect([line("ADH"), polygon("ACGE"), point("A")].map((one) => metres("ST_Length", one))).toEqual([1600, 0, 0]);
    expect([polygon("ACGE"), polygon("ADHE", "3ut"), line("AD")].map(hectares)).toEqual([32, 46, 0]);
  });

  test("a centroid is that of the area, or else of the length, wherever the corners are", () => {
    expectAt(call("ST_Centroid", polygon("ABDHE")), "u");
    expectAt(call("ST_Centroid", line("ABC")), "B");
    expectAt(call("ST_Centroid", { type: "MultiPoint", coordinates: line("13").coordinates }), "B");
    expect(call("ST_Y", call("ST_Centroid", polygon("ADHE", "3ut")))).toBeLessThan(position("u")[1] - 1e-6);
  });

  test("the distance is between the nearest points, and zero inside", () => {
    expect(metres("ST_Distance", point("A"), point("H"))).toBe(1265);
    expect(metres("ST_Distance", point("u"), line("AD"))).toBe(200);
    expect(metres("ST_Distance", line("CG"), polygon("pqut"))).toBe(200);
    expect(metres("ST_Distance", point("C"), ring)).toBe(100);
    expect(call("ST_Distance", line("AH"), line("DE"))).toBe(0);
    expect(call("ST_Distance", polygon("pqut"), line("13"))).toBe(0);
    expectAt(call("ST_ClosestPoint", line("AD"), line("3F")), "B");
    expectAt(call("ST_ClosestPoint", line("3F"), line("AD")), "3");
    expect([199, 201].map((limit) => call("ST_DWithin", point("u"), line("AD"), limit))).toEqual([false, true]);
  });

  test("a polygon contains what is inside it and not in a hole, across a bay or only on its outline", () => {
    const contained = (outer, ...inners) => inners.map((inner) => call("ST_Contains", outer, inner));
    const square = polygon("ACGE");
    expect(contained(square, point("t"), line("AG"), polygon("3ut"), square)).toEqual([true, true, true, true]);
    expect(contained(square, point("B"), line("AC"), line("tv"), polygon("ADHE"))).toEqual([
      false,
      false,
      false,
      false,
    ]);
    expect(contained(ring, point("C"), polygon("1243"), polygon("pswt"), line("tu"))).toEqual([
      false,
      false,
      false,
      true,
    ]);
    expect(contained(polygon("ABuCGE"), line("3v"), line("tF"))).toEqual([false, true]);
    expect(contained(line("AD"), point("B"), line("BC"), line("BF"))).toEqual([true, true, false]);
    expect(call("ST_Within", point("t"), polygons("2sw4", "ACGE"))).toBe(true);
  });

  test("things intersect if they touch, cross or hold one another", () => {
    const meets = (one, other) => [call("ST_Intersects", one, other), call("ST_Intersects", other, one)];
    for (const other of [
      point("B"),
      line("pu"),
      polygon("CDHG"),
      polygon("3ut"),
      call("ST_Buffer", point("t"), 5000),
    ]) {
      expect(meets(polygon("ACGE"), other)).toEqual([true, true]);
    }
    expect(meets(ring, point("C"))).toEqual([false, false]);
  });

  test("an intersection is an area, lines, a point or null", () => {
    expect(hectares(call("ST_Intersection", polygon("pqut"), polygon("ACGE")))).toBe(8);
    expect(metres("ST_Length", call("ST_Intersection", polygon("pqut"), line("ABD")))).toBe(400);
    expect(call("ST_Intersection", line("AD"), ring).type).toBe("MultiLineString");
    expect(metres("ST_Length", call("ST_Intersection", polygon("ACGE"), polygon("CDHG")))).toBe(400);
    expectAt(call("ST_Intersection", line("AD"), line("1F")), "B");
    expectAt(call("ST_Intersection", polygon("ACGE"), point("t")), "t");
    expect(call("ST_Intersection", line("AD"), line("EH"))).toBeNull();
  });

  test("a buffer grows or shrinks, and stays within longitude 180", () => {
    const sausage = call("ST_Buffer", line("AD"), 100);
    expect(hectares(sausage)).toBe(27.1);
    expect(sausage.coordinates[0].every(([lon]) => Math.abs(lon) <= 180)).toBe(true);
    expect(hectares(call("ST_Buffer", polygon("ACGE"), -100))).toBe(12);
    expect(call("ST_Buffer", polygon("ACGE"), -300)).toBeNull();
    expect(call("ST_Buffer", point("A"), 0)).toBeNull();
    const both = { type: "GeometryCollection", geometries: [point("B"), line("AD")] };
    expect(hectares(call("ST_Buffer", both, 100))).toBe(27.1);
  });

  test("an envelope runs east from its west", () => {
    const box = call("ST_MakeEnvelope", ...position("E"), ...position("D"));
    expect(hectares(box)).toBe(48);
    const rest = call("ST_MakeEnvelope", position("D")[0], -80, position("E")[0], 80);
    expect([box, rest].map((one) => call("ST_Within", point("u"), one))).toEqual([true, false]);
    expect(call("ST_Within", call("ST_Point", 100, 0), rest)).toBe(true);
  });

  test("the nearest road comes from the map", () => {
    expect(call("ST_NearestSegment", point("w"))).toBe(segment("DH"));
    expect(call("ST_NearestRoad", point("1"))).toBe("High Street");
    expect(call("ST_NearestRoad", point("k"))).toBe("Low Street");
    expect(call("ST_NearestSegment", call("ST_Point", 0, 0))).toBeNull();
  });

  test("the shortest route keeps to one-way streets, and there is none from off the map", () => {
    const route = call("ST_ShortestRoute", point("H"), point("D"));
    expect(
      route.coordinates.map((corner) => [..."HGCD"].find((one) => distanceM(position(one), corner) < 0.1)),
    ).toEqual([..."HGCD"]);
    expect([
      metres("ST_RoadDistance", point("H"), point("D")),
      metres("ST_RoadDistance", point("D"), point("H")),
    ]).toEqual([1200, 400]);
    expect(call("ST_RoadDWithin", point("H"), point("D"), 1100)).toBe(false);
    expect(call("ST_RoadDWithin", point("D"), point("H"), 500)).toBe(true);
    expect(call("ST_ShortestRoute", point("A"), point("A")).coordinates).toHaveLength(2);
    expect(call("ST_RoadDistance", call("ST_Point", 0, 0), point("A"))).toBeNull();
  });

  test("a vehicle is somewhere at a time, and has a path", () => {
    const motion = drive("AH");
    expectAt(call("ST_At", drive("AD"), START + 40_000), "B");
    expectAt(call("ST_At", motion, 0), "A");
    expectAt(call("ST_At", motion, START + 3_600_000), "H");
    expect(metres("ST_Length", call("ST_Path", motion))).toBe(Math.round(motion.plan.distanceM));
  });

  test("the distance to a shape of many edges is the least of those to each edge", () => {
    const blob = call("ST_Buffer", line("ptvx"), 80);
    const edges = blob.coordinates[0]
      .slice(1)
      .map((to, i) => ({ type: "LineString", coordinates: [blob.coordinates[0][i], to] }));
    const [lon, lat] = position("u");
    const nearby = fc.tuple(
      ...[lon, lat].map((middle) => fc.integer({ min: -300, max: 300 }).map((n) => middle + n / 10_000)),
    );
    fc.assert(
      fc.property(nearby, nearby, (from, to) => {
        const stroke = call("ST_MakeLine", call("ST_Point", ...from), call("ST_Point", ...to));
        const least = Math.min(...edges.map((edge) => call("ST_Distance", stroke, edge)));
        const expected = call("ST_Intersects", stroke, blob) ? 0 : least;
        expect(call("ST_Distance", stroke, blob)).toBeCloseTo(expected, 2);
      }),
    );
  });
});

describe("text", () => {
  const { call, line } = boroughs.Berlin;

  test.each([
    "POINT (1.5 -2)",
    "LINESTRING (1 2,3 4)",
    "POLYGON ((0 0,4 0,4 4,0 0),(2 1,3 1,3 2,2 1))",
    "MULTIPOLYGON (((0 0,4 0,4 4,0 0)),((5 5,6 5,6 6,5 5)))",
    "GEOMETRYCOLLECTION(MULTIPOINT (1 2,3 4),MULTILINESTRING ((1 2,3 4)))",
  ])("%s is read and written again, by way of GeoJSON", (text) => {
    const json = call("ST_AsGeoJSON", call("ST_GeomFromText", text));
    expect(call("ST_AsText", call("ST_GeomFromGeoJSON", json))).toBe(text);
  });

  test("is read however it was typed", () => {
    for (const text of ["\uFEFF point(\r\n\t1.5   -2e0 )\n", "SRID=4326;POINT Z (1.5 -2 70)"]) {
      expect(call("ST_GeomFromText", text)).toEqual({ type: "Point", coordinates: [1.5, -2] });
    }
    expect(call("ST_GeomFromText", "POLYGON EMPTY")).toBeNull();
    const feature = { type: "Feature", properties: {}, geometry: line("AB") };
    expect(call("ST_GeomFromGeoJSON", `\uFEFF${JSON.stringify(feature)}`)).toEqual(line("AB"));
  });

  test.each([
    "",
    "here",
    "POINT(1)",
    "POINT(1,5 2,5)",
    "POINT(1x 2)",
    "POINT(1 2) 3",
    "POINT(1 2))",
    "POINT(1 2), POINT(3 4)",
    "SRID=3857;POINT(1 2)",
  ])("%j is not taken for a geometry", (text) => expect(() => call("ST_GeomFromText", text)).toThrow(/^text: /));

  test.each([
    ["ST_GeomFromText", ["POLYGON((0 0,4 0,4 4,0 4))"], "text: a polygon's ring must end where it begins"],
    ["ST_GeomFromText", ["LINESTRING(0 0)"], "text: a line needs at least two positions"],
    ["ST_GeomFromGeoJSON", ["{"], 'text: "{" is not JSON'],
    ["ST_GeomFromGeoJSON", ['{"type":"Circle"}'], "text: type must be a geometry's"],
    ["ST_GeomFromGeoJSON", ['{"type":"Point","coordinates":["1",2]}'], "text: a position must be a longitude and"],
    ["ST_Point", [35.7, 139.7], "the latitude 139.7 is not from -90 to 90; longitude comes first"],
    ["ST_MakeEnvelope", [0, 5, 1, 4], "envelope: its south, 5, is north of its north, 4"],
    ["ST_X", [line("AB")], "point: must be a Point, not a LineString"],
    ["ST_RoadDistance", [line("AB"), line("AB")], "from: must be a Point"],
  ])("%s of %j says what is wrong", (name, values, message) => {
    expect(() => call(name, ...values)).toThrow(message);
  });

  test("far places are as far apart as on the globe", () => {
    const [lisbon, sydney] = [call("ST_Point", -9.14, 38.72), call("ST_MakePoint", 151.21, -33.87)];
    expect(Math.round(call("ST_Distance", lisbon, sydney) / 100_000)).toBe(182);
    expect([call("ST_X", sydney), call("ST_Y", sydney)]).toEqual([151.21, -33.87]);
  });
});
