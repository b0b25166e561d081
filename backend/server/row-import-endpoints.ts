import { importRows, sameName } from "../formats/rows/import-rows.ts";
import { openRowUpload } from "../formats/rows/row-file.ts";
import { readZones } from "../formats/rows/zones.ts";
import { Identifier } from "../protocol/catalog.ts";
import { parse, Problem } from "../protocol/problem.ts";
import { MOST_REJECTED_ROWS, RowImport, RowImportQuery, ZoneImport, ZoneImportQuery } from "../protocol/row-imports.ts";
import type { Queries } from "../queries/queries.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";
import { FileBytes } from "./upload.ts";

export function rowImportEndpoints({ shelf, intake }: Queries, timeZone: string): Endpoint[] {
  const file = { method: "post", body: FileBytes, upload: "bytes" } as const;
  return [
    endpoint(
      {
        ...file,
        path: "/v1/sources/:id/import",
        summary: "Send a file's rows (CSV, JSON Lines, JSON, GeoJSON) to a stream or a table",
        query: RowImportQuery,
        answer: RowImport,
        creates: true,
      },
      async ({ id, query, body }) => {
        const name = parse(Identifier, id, "id");
        const result = await importRows(
          await openRowUpload(body),
          {
            name,
            source: shelf.sources.list().find((source) => sameName(source.name, name)),
            timeZone,
            create: (source) => shelf.addSource(source),
            publish: (rows) => intake.publish(name, rows),
          },
          query,
        );
        return result.created && !result.dryRun
          ? new Created(`/v1/sources/${encodeURIComponent(name)}`, result)
          : result;
      },
    ),
    endpoint(
      {
        ...file,
        path: "/v1/zones/import",
        summary: "Save a GeoJSON file's areas as zones",
        query: ZoneImportQuery,
        answer: ZoneImport,
      },
      async ({ query, body }) => {
        const { zones, rejections } = await readZones(await openRowUpload(body), query);
        const saved: string[] = [];
        for (const { row, zone } of zones) {
          try {
            if (!query.dryRun) await shelf.saveZone(zone);
            saved.push(zone.name);
          } catch (error) {
            if (!(error instanceof Problem) || error.code === "unavailable") throw error;
            rejections.push({ row, cause: error.message });
          }
        }
        return {
          zones: saved,
          dryRun: query.dryRun,
          rejected: rejections.length,
          rejections: rejections.slice(0, MOST_REJECTED_ROWS),
        };
      },
    ),
  ];
}
