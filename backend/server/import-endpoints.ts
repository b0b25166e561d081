import { createHash } from "node:crypto";
import type { Position } from "../../routing/graph/geo.ts";
import { MAX_SNAP_M } from "../../routing/search/snap.ts";
import { readImport } from "../formats/imports/read-import.ts";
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
import type { ImportDesk } from "../traffic/imports/desk.ts";
import { inSlices } from "../traffic/imports/slices.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";
import { detailsOf, summaryOf } from "./trip-view.ts";
import { FileBytes } from "./upload.ts";

const nameOf = (bytes: Uint8Array) => `upload-${createHash("sha1").update(bytes).digest("hex").slice(0, 10)}`;

export function importEndpoints({ atlas, dispatcher }: Traffic, imports: ImportDesk): Endpoint[] {
  const { timeZone, spatialIndex } = atlas.roads;
  const fits = (position: Position) =>
    Math.abs(position[1]) <= 90 && spatialIndex.roughDistanceM(position) <= MAX_SNAP_M;
  const [all, one, dataset] = ["/v1/imports", "/v1/imports/:id", "/v1/datasets/:id"];

  return [
    endpoint(
      {
        method: "post",
        path: all,
        summary: "Import trips (CSV, JSON Lines, GeoJSON) or recorded traces (GPX, CSV)",
        query: FileImportQuery,
        body: FileBytes,
        upload: "bytes",
        answer: FileImport,
        creates: true,
      },
      async ({ query, body }) => {
        const contents = await readImport(body, query, { timeZone, fits, now: dispatcher.now });
        const { summary, created } = await imports.submit(
          query.name ?? nameOf(body),
          contents,
          query.dryRun,
          query.wait,
        );
        if (summary.error)
          throw new Problem("unavailable", `the import "${summary.id}" was interrupted: ${summary.error}`);
        const answer = await imports.find(summary.id);
        return created ? new Created(`${all}/${encodeURIComponent(summary.id)}`, answer) : answer;
      },
    ),
    endpoint({ method: "get", path: all, summary: "List imports", answer: FileImports }, async () => ({
      imports: await imports.summaries(),
    })),
    endpoint(
      { method: "get", path: one, summary: "An import's progress, or its result", answer: FileImport },
      ({ id }) => imports.find(id),
    ),
    endpoint(
      {
        method: "delete",
        path: one,
        summary: "Undo an import: cancel its trips, or delete its data set",
        answer: FileImport,
      },
      ({ id }) => imports.undo(id),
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
