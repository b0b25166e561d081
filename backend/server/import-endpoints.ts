import { createHash } from "node:crypto";
import type { Position } from "../../routing/graph/geo.ts";
import { MAX_SNAP_M } from "../../routing/search/snap.ts";
import { readImport } from "../formats/imports/read-import.ts";
import type { AddressFinder } from "../addresses/address-finder.ts";
import {
  Dataset,
  Datasets,
  DatasetTrips,
  DatasetTripsQuery,
  FileImport,
  FileImportQuery,
  FileImports,
} from "../protocol/imports.ts";
import { Problem } from "../protocol/problem.ts";
import type { Contents } from "../traffic/imports/contents.ts";
import type { ImportDesk } from "../traffic/imports/desk.ts";
import { inSlices } from "../traffic/imports/slices.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { offMapCause } from "../trips/itinerary.ts";
import { fleetOfOwner, importIdOf, isImportOf } from "../trips/owner.ts";
import type { Caller } from "./access/caller.ts";
import { addressEndpoints } from "./address-endpoints.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";
import { detailsOf, summaryOf } from "./trip-view.ts";
import { FileBytes } from "./upload.ts";

const nameOf = (bytes: Uint8Array) => `upload-${createHash("sha1").update(bytes).digest("hex").slice(0, 10)}`;

/** A fleet sees only its own imports. */
const fleetOf = ({ owner }: Caller) => fleetOfOwner(owner) ?? owner;
const ownId = (name: string, caller: Caller) => importIdOf(name, fleetOf(caller));

function ownedBy({ owner }: Caller, contents: Contents): Contents {
  if (owner === undefined) return contents;
  if (contents.kind === "traces")
    throw new Problem("forbidden", "body: has recorded traces, which only operators import");
  return { ...contents, trips: contents.trips.map((row) => ({ ...row, intent: { ...row.intent, owner } })) };
}

export function importEndpoints(
  { atlas, dispatcher }: Traffic,
  imports: ImportDesk,
  addresses?: AddressFinder,
): Endpoint[] {
  const { timeZone, spatialIndex } = atlas.roads;
  const fits = (position: Position) =>
    Math.abs(position[1]) <= 90 && spatialIndex.roughDistanceM(position) <= MAX_SNAP_M;
  const [all, one, dataset] = ["/v1/imports", "/v1/imports/:id", "/v1/datasets/:id"];

  return [
    ...(addresses ? addressEndpoints(addresses.book, dispatcher) : []),
    endpoint(
      {
        method: "post",
        path: all,
        summary: "Import trips (CSV, JSON Lines, GeoJSON), a sheet of stops, or recorded traces (GPX, CSV)",
        query: FileImportQuery,
        body: FileBytes,
        upload: "bytes",
        answer: FileImport,
        creates: true,
      },
      async ({ query, body, caller }) => {
        const contents = await readImport(body, query, {
          ...{ timeZone, fits, now: dispatcher.now, fleet: fleetOfOwner(caller.owner) },
          offMap: (position) => offMapCause(position, dispatcher.situation().router),
          findAddress: addresses && ((address) => addresses.find(address, caller.owner)),
        });
        const name = ownId(query.name ?? nameOf(body), caller);
        const { summary, created } = await imports.submit(name, ownedBy(caller, contents), {
          dryRun: query.dryRun,
          wait: query.wait,
        });
        if (summary.error)
          throw new Problem("unavailable", `the import "${summary.id}" was interrupted: ${summary.error}`);
        const answer = await imports.find(summary.id);
        return created ? new Created(`${all}/${encodeURIComponent(summary.id)}`, answer) : answer;
      },
    ),
    endpoint({ method: "get", path: all, summary: "List imports", answer: FileImports }, async ({ caller }) => ({
      imports: (await imports.summaries()).filter(({ id }) => isImportOf(id, fleetOf(caller))),
    })),
    endpoint(
      { method: "get", path: one, summary: "An import's progress, or its result", answer: FileImport },
      ({ id, caller }) => imports.find(ownId(id, caller)),
    ),
    endpoint(
      {
        method: "delete",
        path: one,
        summary: "Undo an import: cancel its trips, or delete its data set",
        answer: FileImport,
      },
      ({ id, caller }) => imports.undo(ownId(id, caller)),
    ),
    endpoint(
      { method: "get", path: "/v1/datasets", summary: "List data sets of recorded traces", answer: Datasets },
      () => ({
        datasets: imports.datasets(),
      }),
    ),
    endpoint({ method: "get", path: dataset, summary: "A data set", answer: Dataset }, ({ id }) => imports.dataset(id)),
    endpoint({ method: "delete", path: dataset, summary: "Delete a data set", answer: Dataset }, async ({ id }) => {
      const deleted = imports.dataset(id);
      await imports.undo(id);
      return deleted;
    }),
    endpoint(
      {
        method: "get",
        path: `${dataset}/trips`,
        summary: "List a data set's trips",
        query: DatasetTripsQuery,
        answer: DatasetTrips,
      },
      async ({ id, query, acceptLanguage }) => {
        const { cursor, trips } = await imports.replay(id).list(query);
        const view = query.detail === "full" ? detailsOf : summaryOf;
        const viewing = { atlas, now: dispatcher.now, acceptLanguage };
        function* views() {
          const shown = [];
          for (const { trip, confidence } of trips) yield shown.push({ ...view(trip, viewing), confidence });
          return shown;
        }
        return { cursor, trips: await inSlices(views()) };
      },
    ),
  ];
}
