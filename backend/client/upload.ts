import type { Search, Server } from "./transport.ts";

/** A text is the file's content. */
export type FileContent = string | Uint8Array | Blob;

/** `column` is by field, as `{ count: "Antal" }`. The others are the options of the route. */
export interface FileOptions {
  dryRun?: boolean;
  column?: Record<string, string>;
  [option: string]: Search[string] | Record<string, string>;
}

/** Every route that takes a file replaces what the same file gave before, so it is safe to send again. */
export function upload<Answer>(server: Server, path: string, file: FileContent, options: FileOptions = {}) {
  const { column = {}, ...search } = options;
  const body = typeof file === "string" ? new TextEncoder().encode(file) : file;
  const columns = Object.entries(column).map((pair) => `column=${encodeURIComponent(pair.join("="))}`);
  const request = { body, search: search as Search, repeatable: true };
  return server.request<Answer>("POST", `${path}?${columns.join("&")}`, request);
}
