import { setImmediate } from "node:timers/promises";
import { distanceM } from "../../../routing/graph/geo.ts";
import type { Place } from "../../../routing/graph/roads.ts";
import type { TableCell } from "../../../routing/search/router.ts";
import type { Waypoint } from "../../../routing/search/routes.ts";
import { OSRM_LIMITS, OsrmError, readOptions, TableOptions } from "../../protocol/osrm.ts";
import { tenths } from "./geometry.ts";
import { inquiryOf, type Inquiry, type OsrmParts } from "./inquiry.ts";
import { anchorOf, ON_ROAD_M, waypointOf } from "./snapping.ts";
import type { OsrmUrl } from "./url.ts";

/** Other requests get their turn after about this many searches. */
const CELLS_AT_ONCE = 400;

function indexesOf(name: string, given: number[] | undefined, count: number): number[] {
  const wrong = given?.find((index) => index >= count);
  if (wrong !== undefined) throw new OsrmError("InvalidOptions", `${name}: there is no coordinate ${wrong}`);
  return given ?? Array.from({ length: count }, (_, index) => index);
}

/** Each coordinate has one place for the whole table. It stays on an island only if it may not be moved off it. */
function endOf(inquiry: Inquiry, index: number): { waypoint: Waypoint; place: Place } {
  const { router, coordinates, conditions } = inquiry;
  const { nearest, waypoint, reachM } = anchorOf(inquiry, index);
  const connected = router.snap(waypoint.position, { heading: waypoint.heading, vehicle: conditions.vehicle });
  const awayM = distanceM(coordinates[index], connected.position);
  // `snap` knows nothing of `exclude`, so it may also have found a road that is nearer than any allowed.
  if (awayM <= nearest.distanceM + ON_ROAD_M) return { waypoint, place: nearest };
  if (awayM > reachM) return { waypoint: nearest, place: nearest };
  return { waypoint: { ...waypoint, position: connected.position }, place: connected };
}

async function cellsOf({ router, conditions }: Inquiry, sources: Waypoint[], destinations: Waypoint[]) {
  const rows = sources.map((): (TableCell | undefined)[] => []);
  const width = Math.ceil(CELLS_AT_ONCE / sources.length);
  for (let column = 0; column < destinations.length; column += width) {
    const part = router.table(sources, destinations.slice(column, column + width), conditions);
    part.forEach((cells, row) => rows[row].push(...cells));
    await setImmediate();
  }
  return rows;
}

export async function tableService(parts: OsrmParts, url: OsrmUrl) {
  const options = readOptions(TableOptions, url.query);
  const { coordinates } = url;
  if (coordinates.length < 2) throw new OsrmError("InvalidOptions", "coordinates: a table needs at least two");
  for (const name of ["fallback_speed", "scale_factor"] as const) {
    if ((options[name] ?? 1) <= 0) throw new OsrmError("InvalidOptions", `${name}: must be above 0`);
  }
  const sources = indexesOf("sources", options.sources, coordinates.length);
  const destinations = indexesOf("destinations", options.destinations, coordinates.length);
  if (sources.length * destinations.length > OSRM_LIMITS.tableCells) {
    const size = `${sources.length} by ${destinations.length}`;
    throw new OsrmError("TooBig", `the table is ${size}; the limit is ${OSRM_LIMITS.tableCells} cells`);
  }

  const inquiry = inquiryOf(parts, url, options);
  const ends = coordinates.map((_, index) => endOf(inquiry, index));
  const waypoints = ends.map(({ place }, index) => waypointOf(inquiry, index, place));
  const pick = (indexes: number[]) => indexes.map((index) => ends[index].waypoint);
  const found = await cellsOf(inquiry, pick(sources), pick(destinations));

  const { fallback_speed: metresPerS, fallback_coordinate: fallback, annotations } = options;
  const positionOf = (index: number) => (fallback === "input" ? coordinates[index] : waypoints[index].location);
  const estimated: [number, number][] = [];
  const cells = found.map((row, i) =>
    row.map((cell, j) => {
      if (cell || !metresPerS) return cell;
      estimated.push([i, j]);
      const straightM = distanceM(positionOf(sources[i]), positionOf(destinations[j]));
      return { distanceM: straightM, durationMs: (straightM / metresPerS) * 1000 };
    }),
  );
  const matrix = (name: "duration" | "distance", valueOf: (cell: TableCell) => number) =>
    annotations.includes(name)
      ? cells.map((row) => row.map((cell) => (cell ? tenths(valueOf(cell)) : null)))
      : undefined;
  const described = (indexes: number[]) => (options.skip_waypoints ? undefined : indexes.map((i) => waypoints[i]));
  return {
    durations: matrix("duration", ({ durationMs }) => (durationMs / 1000) * options.scale_factor),
    distances: matrix("distance", (cell) => cell.distanceM),
    sources: described(sources),
    destinations: described(destinations),
    fallback_speed_cells: metresPerS && estimated,
  };
}
