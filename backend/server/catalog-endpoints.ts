import { z } from "zod";
import {
  Catalog,
  RowsRequest,
  RowsTaken,
  SourceRequest,
  UserSource,
  View,
  Zone,
  ZoneRequest,
} from "../protocol/catalog.ts";
import { Result, ResultQuery } from "../protocol/queries.ts";
import { writeTime } from "../protocol/values.ts";
import type { SavedSource, SavedZone } from "../queries/notes.ts";
import type { Queries } from "../queries/queries.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";

/** One kind of thing that is saved by name. */
interface Kind<Request, Saved, Shown> {
  plural: string;
  noun: string;
  body: z.ZodType<Request>;
  answer: z.ZodType<Shown>;
  /** Whether it is new. */
  save: (request: Request) => Promise<boolean>;
  list: () => Saved[];
  find: (name: string) => Saved;
  remove: (name: string) => Promise<Saved>;
  show: (saved: Saved) => Shown;
}

function collection<Request extends { name: string }, Saved, Shown>(kind: Kind<Request, Saved, Shown>): Endpoint[] {
  const { plural, noun, body, answer, save, list, find, remove, show } = kind;
  const path = `/v1/${plural}`;
  return [
    endpoint({ method: "post", path, summary: `Saves a ${noun}`, body, answer, creates: true }, async ({ body }) => {
      const created = await save(body);
      const shown = show(find(body.name));
      return created ? new Created(`${path}/${encodeURIComponent(body.name)}`, shown) : shown;
    }),
    endpoint(
      { method: "get", path, summary: `Lists the ${plural}`, answer: z.object({ [plural]: z.array(answer) }) },
      () => ({ [plural]: list().map(show) }),
    ),
    endpoint({ method: "get", path: `${path}/:id`, summary: `A ${noun}, by its name`, answer }, ({ id }) =>
      show(find(id)),
    ),
    endpoint({ method: "delete", path: `${path}/:id`, summary: `Deletes a ${noun}`, answer }, async ({ id }) =>
      show(await remove(id)),
    ),
  ];
}

export function catalogEndpoints(queries: Queries): Endpoint[] {
  const { shelf, desk, intake } = queries;
  return [
    endpoint(
      { method: "get", path: "/v1/catalog", summary: "All that a query can read and call", answer: Catalog },
      () => queries.catalog(),
    ),
    ...collection({
      plural: "sources",
      noun: "stream or table",
      body: SourceRequest,
      answer: UserSource,
      save: (request) => shelf.addSource(request),
      list: () => shelf.sources.list(),
      find: (name) => shelf.source(name),
      remove: (name) => shelf.deleteSource(name),
      show(saved: SavedSource) {
        const { topic, ...source } = saved;
        return { ...source, lateRows: intake.lateRows(saved) };
      },
    }),
    endpoint(
      {
        method: "post",
        path: "/v1/sources/:id/rows",
        summary: "Adds, corrects or deletes rows",
        body: RowsRequest,
        answer: RowsTaken,
      },
      ({ id, body }) => intake.publish(id, body.rows),
    ),
    ...collection({
      plural: "zones",
      noun: "zone",
      body: ZoneRequest,
      answer: Zone,
      save: (request) => shelf.saveZone(request),
      list: () => shelf.zones.list(),
      find: (name) => shelf.zone(name),
      remove: (name) => shelf.deleteZone(name),
      show: (zone: SavedZone) => ({ ...zone, savedAt: writeTime(zone.savedAt) }),
    }),
    ...collection({
      plural: "views",
      noun: "view",
      body: View,
      answer: View,
      save: (view) => desk.addView(view),
      list: () => shelf.views.list(),
      find: (name) => shelf.view(name),
      remove: (name) => shelf.deleteView(name),
      show: ({ name, cql }) => ({ name, cql }),
    }),
    endpoint(
      {
        method: "get",
        path: "/v1/views/:id/result",
        summary: "Works a view out, for any time",
        query: ResultQuery,
        answer: Result,
      },
      ({ id, query, signal }) => desk.run({ cql: shelf.view(id).cql, ...query }, signal),
    ),
  ];
}
