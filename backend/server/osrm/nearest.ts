import { NearestOptions, OSRM_LIMITS, OsrmError, readOptions } from "../../protocol/osrm.ts";
import { piecesOf } from "./geometry.ts";
import { inquiryOf, type OsrmParts } from "./inquiry.ts";
import { nearestRoads, waypointOf } from "./snapping.ts";
import type { OsrmUrl } from "./url.ts";

export function nearestService(parts: OsrmParts, url: OsrmUrl) {
  const options = readOptions(NearestOptions, url.query);
  if (url.coordinates.length !== 1) throw new OsrmError("InvalidOptions", "coordinates: nearest takes exactly one");
  if (options.number < 1) throw new OsrmError("InvalidOptions", "number: must be at least 1");
  if (options.number > OSRM_LIMITS.nearestRoads) {
    throw new OsrmError("TooBig", `number: the limit is ${OSRM_LIMITS.nearestRoads}`);
  }
  const inquiry = inquiryOf(parts, url, options);
  const waypoints = nearestRoads(inquiry, 0, options.number).map(({ segment, offsetM }) => ({
    ...waypointOf(inquiry, 0, { segment, offsetM }),
    nodes: piecesOf(parts.graph, { segment, fromM: offsetM, toM: offsetM })[0].nodes,
  }));
  return { waypoints: options.skip_waypoints ? undefined : waypoints };
}
