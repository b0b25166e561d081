import { Intent, Report } from "../../../backend/protocol/trips.ts";
import { spatialLibrary } from "../../../backend/space/library.ts";
import { PlannedMotion } from "../../../backend/space/motion.ts";
import { Atlas } from "../../../backend/traffic/atlas.ts";
import { declare } from "../../../backend/trips/declare.ts";
import { revise } from "../../../backend/trips/revise.ts";
import { drawMap } from "../../support/draw-map.ts";
import { at } from "../../support/times.ts";
import { STEADY } from "../../support/town.ts";

export const START = at("08:00");

/** A drawn map with the spatial functions, and ways to make trips and geometries from its letters. */
export function placesOn(map) {
  const { graph, router, position } = map;
  const network = new Atlas(graph);
  const library = spatialLibrary(map);
  const named = (name, values) => {
    const type = values.every((value) => value.type === "Motion") ? "motion" : "geometry";
    const all = library.functions.filter((one) => one.name === name);
    return all.find(({ parameters }) => parameters[0] === type) ?? all[0];
  };
  const situation = (now, cti = START) => ({ network, router, now, cti });
  const ring = (letters) => [...letters, letters[0]].map(position);

  /** Through these points at 10 m/s, leaving so many seconds after `START`. */
  function book(letters, leaveS = 0, more = {}) {
    const [start, ...via] = [...letters].map(position);
    const departAt = START + Math.round(leaveS * 1000);
    const intent = { start, destination: via.pop(), via, departAt, speed: STEADY, policy: "shortest", ...more };
    return declare(more.id ?? letters, Intent.parse(intent), situation(START))[0];
  }
  const motionOf = (trip) => new PlannedMotion(trip.plan, network);
  return {
    ...map,
    network,
    library,
    situation,
    book,
    motionOf,
    drive: (...parts) => motionOf(book(...parts)),
    report: (trip, nowS, body, ctiS = 0) =>
      revise(trip, Report.parse(body), situation(START + nowS * 1000, START + ctiS * 1000)),
    call: (name, ...values) => named(name, values.slice(0, 2)).call(...values),
    nearness: (name, one, other) => named(name, [one, other]).nearness,
    /** The intervals of a condition, in tenths of a second after `START`. */
    when: (name, ...values) =>
      named(name, values.slice(0, 2))
        .nearness.during(...values)
        .map((interval) => interval.map((time) => Math.round((time - START) / 100) / 10)),
    point: (letter) => ({ type: "Point", coordinates: position(letter) }),
    line: (letters) => ({ type: "LineString", coordinates: [...letters].map(position) }),
    polygon: (...rings) => ({ type: "Polygon", coordinates: rings.map(ring) }),
    polygons: (...outlines) => ({ type: "MultiPolygon", coordinates: outlines.map((letters) => [ring(letters)]) }),
  };
}

export const BERLIN = [13.4, 52.5];
/** Longitude 180 runs between B and C. */
export const FIJI = [179.994, -16.8];

/**
 * A cell is 100 m, or ten seconds. Small letters and digits are on no road, except the bend k. DH is one-way, who comes
 * down CG may not turn towards H, and who comes from F by G and C may not turn towards B.
 */
export async function drawBorough(origin = BERLIN) {
  const map = await drawMap(
    `
     . p   q r   s
     .   1     2
     A---B---C---D
     |   3   | 4 |
     | t   u |v  |w
     |       |   |
     E---F---G---H
     .    .     .
     .      k    x`,
    {
      ABC: { name: "High Street" },
      CD: { name: "High Street" },
      EFG: { name: "Low Street" },
      GH: { name: "Low Street" },
      AE: {},
      CG: {},
      DH: { oneway: "yes" },
      FkH: {},
    },
    {
      origin,
      restrictions: [
        { from: "CG", via: "G", to: "GH", restriction: "no_left_turn" },
        { from: "EFG", via: ["CG"], to: "ABC", restriction: "no_left_turn" },
      ],
    },
  );
  return placesOn(map);
}
