/** Positions from plain trackers, and the vehicles that are known only by them. */
import { parse as parseForm } from "node:querystring";
import type { Logger } from "pino";
import { Counter, Gauge, type Registry } from "prom-client";
import { boxContains } from "../../routing/graph/geo.ts";
import { positionOf } from "../../routing/graph/measure.ts";
import { projectOnLine } from "../../routing/graph/polyline.ts";
import type { RouteFinder } from "../../routing/search/routes.ts";
import { routeOf } from "../../routing/tracking/tracker.ts";
import { readTextFile } from "../formats/text-file.ts";
import { Observed, ObservedQuery } from "../protocol/observed.ts";
import {
  OsmAndJson,
  OsmAndJsonList,
  OsmAndParameters,
  OsmAndQuery,
  Receipt,
  type DeviceMessage,
} from "../protocol/osmand.ts";
import { parse, Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import { Devices, type Observation } from "../traffic/devices/devices.ts";
import type { Traffic } from "../traffic/traffic.ts";
import type { Garage } from "../traffic/vehicles/garage.ts";
import type { Caller } from "./access/caller.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";
import { MOST_BODY_MB } from "./problems.ts";
import { detailsOf, roundPosition } from "./trip-view.ts";
import { FileBytes } from "./upload.ts";

/** The body tells which form it is in, since devices name any content type or none. */
async function messageOf(query: Record<string, unknown>, bytes: Uint8Array): Promise<DeviceMessage> {
  if (bytes.length > MOST_BODY_MB * 2 ** 20) throw new Problem("too-large", `body: is over ${MOST_BODY_MB} MB`);
  const text = bytes.length > 0 ? (await readTextFile(bytes, "body", { legacy: true })).trim() : "";
  if (!/^[{[]/.test(text) || "lat" in query) return parse(OsmAndParameters, { ...query, ...parseForm(text) }, "query");
  let json: Record<string, unknown>;
  try {
    json = JSON.parse(text) as typeof json;
  } catch (error) {
    throw new Problem("invalid-request", `body: is not valid JSON (${(error as Error).message})`);
  }
  return parse(Array.isArray(json.location) ? OsmAndJsonList : OsmAndJson, { device_id: query.id, ...json });
}

export function openDevices(traffic: Traffic, router: RouteFinder, log: Logger): Devices {
  const { atlas, dispatcher } = traffic;
  const devices = new Devices({
    traffic,
    router,
    routeOf: (trip) => routeOf(detailsOf(trip, { atlas, now: dispatcher.now })),
  });
  return devices.on("failed", (err) => log.error({ err }, "A tracker's fixes could not be taken"));
}

export function measureDevices(devices: Devices, registry: Registry): void {
  const registers = [registry];
  const fixes = new Counter({ name: "forelane_fixes_total", help: "Fixes received from trackers", registers });
  const dropped = new Counter({
    name: "forelane_dropped_fixes_total",
    help: "Fixes that were not believed, by reason",
    labelNames: ["reason"],
    registers,
  });
  const held: Gauge = new Gauge({
    name: "forelane_trackers",
    help: "Trackers held in memory",
    registers,
    collect: () => held.set(devices.size),
  });
  devices.on("fix", () => fixes.inc()).on("dropped", (reason) => dropped.inc({ reason }));
}

export function osmandEndpoints({ atlas, dispatcher }: Traffic, devices: Devices, garage?: Garage): Endpoint[] {
  async function receive({ device, fixes }: DeviceMessage, { owner }: Caller) {
    const timed = fixes.map((fix) => ({ ...fix, at: fix.at ?? dispatcher.now }));
    const vehicle = garage?.hearTracker({ id: device, owner }, timed) ?? device;
    return { received: fixes.length, dropped: await devices.receive(vehicle, timed, owner) };
  }

  function vehicleOf({ vehicle, fix, place }: Observation): Observed["vehicles"][number] {
    const position = roundPosition(positionOf(place, atlas));
    return {
      id: vehicle,
      seenAt: writeTime(fix.at),
      segment: atlas.idOf(place.segment),
      position,
      heading: Math.round(projectOnLine(atlas.lineOf(place.segment), position).heading),
      kmh: fix.speedMs === undefined ? undefined : Math.round(fix.speedMs * 36) / 10,
    };
  }

  const osmand = { path: "/osmand", query: OsmAndQuery, answer: Receipt };
  return [
    endpoint({ ...osmand, method: "get", summary: "Take a tracker's position" }, ({ query, caller }) =>
      receive(parse(OsmAndParameters, query, "query"), caller),
    ),
    endpoint(
      {
        ...osmand,
        method: "post",
        summary: "Take a tracker's position, from the URL, a form or Traccar Client's JSON",
        body: FileBytes,
        upload: "bytes",
      },
      async ({ query, body, caller }) => receive(await messageOf(query, body), caller),
    ),
    endpoint(
      {
        method: "get",
        path: "/v1/observed",
        summary: "Vehicles that send positions and have no trip",
        query: ObservedQuery,
        answer: Observed,
      },
      async ({ query: { bbox, ...topic }, caller }) => {
        const extent = atlas.segmentsOf(topic);
        const vehicles = (await devices.observed())
          .filter(({ owner }) => caller.owner === undefined || owner === caller.owner)
          .filter(({ place }) => extent?.has(place.segment) !== false)
          .map(vehicleOf)
          .filter(({ position }) => !bbox || boxContains(bbox, position))
          .sort((a, b) => (a.id < b.id ? -1 : 1));
        const counts = new Map<string, number>();
        for (const { segment } of vehicles) counts.set(segment, (counts.get(segment) ?? 0) + 1);
        const segments = [...counts].map(([id, observed]) => ({ id, observed }));
        return { at: writeTime(dispatcher.now), segments, vehicles };
      },
    ),
  ];
}
