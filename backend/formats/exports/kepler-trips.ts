/** kepler.gl animates GeoJSON whose features are all LineStrings of `[lon, lat, altitude, Unix time]`. */
import { distanceM } from "../../../routing/graph/geo.ts";
import { sliceLine } from "../../../routing/graph/polyline.ts";
import { writeTime } from "../../protocol/values.ts";
import type { Atlas } from "../../traffic/atlas.ts";
import type { Edition } from "../../traffic/exports/edition.ts";
import type { Pace } from "../../traffic/exports/pace.ts";
import type { Scope } from "../../traffic/exports/usage.ts";
import { splitAtTime, type Stretch } from "../../trips/stretches.ts";
import { statusAt, type Trip } from "../../trips/trip.ts";
import { featureCollectionOf, lineFeature, roundDegrees } from "./geojson.ts";

function timedLineOf({ segment, fromM, toM, enterAt, exitAt }: Stretch, atlas: Atlas): number[][] {
  const line = sliceLine(atlas.lineOf(segment), fromM, toM);
  let passedM = 0;
  const offsetsM = line.map((position, index) => (passedM += index > 0 ? distanceM(line[index - 1], position) : 0));
  return line.map(([lon, lat], index) => {
    const share = passedM > 0 ? offsetsM[index] / passedM : index / (line.length - 1);
    return [roundDegrees(lon), roundDegrees(lat), 0, Math.round(enterAt + share * (exitAt - enterAt))];
  });
}

/** One path for each connected part, so that no vehicle flies across a gap. Times rise strictly along each. */
function pathsOf(drive: readonly Stretch[], atlas: Atlas): number[][][] {
  const paths: number[][][] = [];
  for (const stretch of drive) {
    if (stretch.broken || paths.length === 0) paths.push([]);
    const path = paths[paths.length - 1];
    for (const point of timedLineOf(stretch, atlas)) if (point[3] > (path.at(-1)?.[3] ?? -1)) path.push(point);
  }
  return paths.filter((path) => path.length > 1);
}

function propertiesOf(trip: Trip, now: number) {
  const { id, revision, controls, plan } = trip;
  return {
    id,
    vehicle: controls.vehicle?.id ?? null,
    status: statusAt(trip, now),
    revision,
    departAt: writeTime(plan.departAt),
    arriveAt: writeTime(plan.arriveAt),
    distanceM: Math.round(plan.distanceM),
  };
}

/** The trips that are on the extent at some time in the range, each cut to the range but not to the extent. */
export function keplerTrips(edition: Edition, { from, to, extent }: Scope, atlas: Atlas, pace: Pace) {
  async function* features() {
    for await (const trip of edition.trips(from, to, extent)) {
      if (pace.due) await pace.rest();
      if (!trip.plan.bookings(extent).some(({ enterAt, exitAt }) => enterAt < to && exitAt > from)) continue;
      const [drive] = splitAtTime(splitAtTime(trip.plan.drive(atlas), from)[1], to);
      for (const path of pathsOf(drive, atlas)) yield lineFeature(path, propertiesOf(trip, edition.now));
    }
  }
  return featureCollectionOf(features());
}
