import express from "express";
import { once } from "node:events";
import { afterAll } from "vitest";
import { osrmServices } from "../../../backend/server/osrm/services.ts";
import { Atlas } from "../../../backend/traffic/atlas.ts";
import { drawMap, MONDAY_NOON } from "../../support/draw-map.ts";
import { httpClient } from "../../support/server.ts";

/**
 * A main road with a toll section, a way round it that is closed in the morning, and an island.
 * `p` and `q` are beside the main road, `m` is on it, and `z` is beside the island.
 */
export function drawOsrmTown() {
  return drawMap(
    `
      p
    A-m-B-------C---D
      q |       |
        E-------F



                  z
                X---Y`,
    {
      AB: { highway: "primary", name: "High Street" },
      BC: { highway: "primary", name: "Toll Bridge", toll: "yes" },
      CD: { highway: "primary", name: "High Street" },
      BEFC: { highway: "primary", name: "Back Road", maxspeed: 80, "access:conditional": "no @ (07:00-09:00)" },
      XY: { name: "Island Road" },
    },
  );
}

/** The OSRM services alone, at `MONDAY_NOON`, until the enclosing tests are done. */
export async function serveOsrm(map) {
  const { graph, router } = map;
  const services = osrmServices({ graph, router, atlas: new Atlas(graph), now: () => MONDAY_NOON });
  const server = express().use(services).listen(0, "127.0.0.1");
  await once(server, "listening");
  afterAll(() => server.close().closeAllConnections());
  const client = httpClient(`http://127.0.0.1:${server.address().port}`);
  const coordinatesOf = (letters) => [...letters].map(map.position).join(";");
  /** `ask("route", "AD", "steps=true")` gives the body of the answer. */
  const ask = async (service, letters, query = "") =>
    (await client.get(`/${service}/v1/driving/${coordinatesOf(letters)}?${query}`)).body;
  return { ...client, coordinatesOf, ask };
}
