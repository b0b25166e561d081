import { Readable } from "node:stream";
import { z } from "zod";
import { Restored } from "../protocol/backups.ts";
import { endpoint, streamingEndpoint, type Endpoint } from "./endpoint.ts";
import { Streamed } from "./streamed.ts";

const GZIP = "application/gzip";

export interface Backups {
  make(): AsyncIterable<Uint8Array>;
  restore(file: Readable): Promise<Restored>;
}

/** `whenWhole` resolves once the database has all that is committed, which in a cluster takes a moment. */
export function backupEndpoints(backups: Backups, whenWhole?: () => Promise<void> | undefined): Endpoint[] {
  return [
    streamingEndpoint(
      { method: "get", path: "/v1/backup", summary: "All that is stored, as of one instant", produces: [GZIP] },
      async () => {
        await whenWhole?.();
        return new Streamed(GZIP, backups.make(), { fileName: "forelane.backup.gz" });
      },
    ),
    endpoint(
      {
        method: "post",
        path: "/v1/restore",
        summary: "Load a backup into a server that holds no data yet",
        body: z.instanceof(Readable),
        upload: "stream",
        answer: Restored,
      },
      ({ body }) => backups.restore(body),
    ),
  ];
}
