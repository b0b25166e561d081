import { MapSegments } from "../protocol/map.ts";
import { writeTime } from "../protocol/values.ts";
import { Volume, VolumeQuery } from "../protocol/view.ts";
import type { Atlas } from "../traffic/atlas.ts";
import type { ImportDesk } from "../traffic/imports/desk.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { Sources } from "../traffic/view/sources.ts";
import { Volumes } from "../traffic/view/volume.ts";
import { MINUTE_MS } from "../trips/trip.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";
import { roundPosition } from "./trip-view.ts";

/** Two retired segments are each other's opposite if they have one line, driven both ways. */
function retiredColumnsOf(atlas: Atlas): MapSegments {
  const first = atlas.roads.mappedCount;
  const retired = atlas.retired.map((segment) => atlas.describe(segment));
  const byLine = new Map(retired.map(({ line }, index) => [line.join(), first + index]));
  return {
    ids: retired.map(({ id }) => id),
    names: retired.map(({ name }) => name),
    classes: retired.map((details) => details.class),
    lines: retired.map(({ line }) => line.flatMap(roundPosition)),
    opposites: retired.map(({ line }) => byLine.get(line.toReversed().join()) ?? -1),
  };
}

function openedColumnsOf({ roads }: Atlas): MapSegments {
  const opened = roads.edits.opened.map((_, index) => roads.describe(roads.mappedCount + index));
  return {
    ids: opened.map(({ id }) => id),
    names: opened.map(({ name }) => name),
    classes: opened.map((details) => details.class),
    lines: opened.map(({ line }) => line.flatMap(roundPosition)),
    opposites: [...roads.edits.opened],
  };
}

/** What a map needs besides its frames. */
export function viewEndpoints(traffic: Traffic, imports?: ImportDesk): Endpoint[] {
  const volumes = new Volumes(new Sources(traffic, imports));
  return [
    endpoint(
      {
        method: "get",
        path: "/v1/map/retired",
        summary: "The segments of older maps that history uses, numbered on from the map's own",
        answer: MapSegments,
        unchanging: true,
      },
      () => retiredColumnsOf(traffic.atlas),
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/map/opened",
        summary: "The directions that corrections have added to one-way roads, numbered on from the retired segments",
        answer: MapSegments,
      },
      () => openedColumnsOf(traffic.atlas),
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/occupancy/volume",
        summary: "Vehicles on the whole map at even steps",
        query: VolumeQuery,
        answer: Volume,
      },
      async ({ query: { from, to, stepS, ...source }, signal, caller: { leastCount } }) => {
        const first = Math.ceil(from / MINUTE_MS) * MINUTE_MS;
        const counts = await volumes.during(source, first, to, stepS * 1000, signal, leastCount);
        return { from: writeTime(first), stepS, leastCount, counts };
      },
    ),
  ];
}
