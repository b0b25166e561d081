/** The client's calls about files of trips, sheets of stops and recorded traces, and the addresses in them. */
import type { Address, KnownAddress } from "../protocol/addresses.ts";
import type { FileImport, FileImportSummary } from "../protocol/imports.ts";
import type { ImportOptions } from "./requests.ts";
import { pathOf, type Server } from "./transport.ts";
import { upload, type FileContent } from "./upload.ts";

export const importsOf = (server: Server) => ({
  /** A row that is refused is among the `rejections`. The same `name` again brings that import in line with the file. */
  send: (file: FileContent, options?: ImportOptions): Promise<FileImport> =>
    upload(server, "/v1/imports", file, options),
  get: (id: string): Promise<FileImport> => server.request("GET", pathOf("imports", id)),
  list: async (): Promise<FileImportSummary[]> =>
    (await server.request<{ imports: FileImportSummary[] }>("GET", "/v1/imports")).imports,
  undo: (id: string): Promise<FileImport> => server.request("DELETE", pathOf("imports", id)),
});

export const addressesOf = (server: Server) => ({
  /** Every later import puts that address there. */
  save: (body: Address): Promise<KnownAddress> => server.request("POST", "/v1/addresses", { body, repeatable: true }),
  list: async (): Promise<KnownAddress[]> =>
    (await server.request<{ addresses: KnownAddress[] }>("GET", "/v1/addresses")).addresses,
  remove: (id: string): Promise<KnownAddress> => server.request("DELETE", pathOf("addresses", id)),
});
