import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { importRows, sameName } from "../formats/rows/import-rows.ts";
import { blocksOf } from "../formats/rows/lines.ts";
import { openRowFile } from "../formats/rows/row-file.ts";
import { readZones } from "../formats/rows/zones.ts";
import { MOST_FILE_MB } from "../formats/text-file.ts";
import { Identifier } from "../protocol/catalog.ts";
import { parse, Problem } from "../protocol/problem.ts";
import { MOST_REJECTED_ROWS, RowImport, RowImportQuery, ZoneImport, ZoneImportQuery } from "../protocol/row-imports.ts";
import type { Queries } from "../queries/queries.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";
import { FileBytes } from "./upload.ts";

/** Small enough that other requests do not notice one being read. */
const CHUNK_BYTES = 32_768;

async function opened(bytes: Uint8Array) {
  function* chunks() {
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
  }
  // A damaged file must be refused before any of its rows is stored.
  const blocks = blocksOf(Readable.from(chunks()), MOST_FILE_MB);
  while (!(await blocks.next()).done) await setImmediate();
  return openRowFile(Readable.from(chunks()));
}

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
          await opened(body),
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
        const { zones, rejections } = await readZones(await opened(body), query);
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
