import type { QueryResultRow } from "pg";
import type { Rejection } from "../protocol/imports.ts";
import type { Archive, Claim, ImportRecord, Recording, RecordingSelection } from "../traffic/imports/archive.ts";
import type { Database } from "./database.ts";
import { rowsOf } from "./statements.ts";

/** Small enough that a long read or deletion never keeps a commit waiting for long. */
const PAGE = 200;
const DELETED_AT_ONCE = 2000;
/** Each page searches the whole of a range this short, which is quicker than walking a long data set once. */
const SHORT_RANGE_MS = 3_600_000;
const CLAIMS = `SELECT key, import_id AS "importId", generation FROM imported_trips`;
const RECORDING = `position int4, id text, vehicle text, "departAt" int8, "arriveAt" int8, segments text[], body json`;

/** The tables of imports and their data sets. */
export class SqlArchive implements Archive {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async imports(): Promise<ImportRecord[]> {
    return (await this.#query<{ body: ImportRecord }>("SELECT body FROM imports")).map(({ body }) => body);
  }

  async rejections(id: string): Promise<Rejection[]> {
    const rows = await this.#query<{ rejections: Rejection[] }>("SELECT rejections FROM imports WHERE id = $1", id);
    return rows.at(0)?.rejections ?? [];
  }

  async save(record: ImportRecord, rejections: Rejection[]): Promise<void> {
    await this.#query(
      "INSERT INTO imports VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET body = $2, rejections = $3",
      ...[record.summary.id, JSON.stringify(record), JSON.stringify(rejections)],
    );
  }

  claims(keys: string[]): Promise<Claim[]> {
    return this.#query<Claim>(`${CLAIMS} WHERE key = ANY($1::text[])`, keys);
  }

  claimsOf(importId: string): Promise<Claim[]> {
    return this.#query<Claim>(`${CLAIMS} WHERE import_id = $1 ORDER BY key`, importId);
  }

  async saveClaims(claims: Claim[]): Promise<void> {
    await this.#query(
      `INSERT INTO imported_trips SELECT * FROM json_to_recordset($1) AS given (key text, "importId" text, generation int4)
       ON CONFLICT (key) DO UPDATE SET import_id = excluded.import_id, generation = excluded.generation`,
      JSON.stringify(claims),
    );
  }

  async addRecordings(edition: string, recordings: Recording[]): Promise<void> {
    const insert = `INSERT INTO recorded_trips SELECT $1, * FROM json_to_recordset($2) AS given (${RECORDING})`;
    await this.#query(insert, edition, JSON.stringify(recordings));
  }

  async *recordings(selection: RecordingSelection): AsyncIterable<Recording[]> {
    const { edition, from = 0, to = Number.MAX_SAFE_INTEGER, segments, vehicle, id } = selection;
    // `|| ''` and `+ 0` keep the planner off the indexes whose cost grows with the data set.
    const [inEdition, position, inRange] =
      from <= to && to - from <= SHORT_RANGE_MS
        ? [
            "edition || ''",
            "position + 0",
            "int8range(depart_at, greatest(depart_at, arrive_at), '[]') && int8range($3, $4, '[]')",
          ]
        : ["edition", "position", "arrive_at >= $3 AND depart_at <= $4"];
    for (let { after } = selection, more = true; more;) {
      const page = await this.#query<Recording>(
        `SELECT position, trip_id AS id, coalesce(vehicle_id, '') AS vehicle, depart_at::float8 AS "departAt",
           arrive_at::float8 AS "arriveAt", to_json(segments) AS segments, body
         FROM recorded_trips
         WHERE ${inEdition} = $1 AND ${position} > $2 AND ${inRange}
           AND ($5::text[] IS NULL OR segments && $5) AND ($6::text IS NULL OR vehicle_id = $6)
           AND ($7::text IS NULL OR trip_id = $7)
         ORDER BY ${position} LIMIT ${PAGE}`,
        ...[edition, after, from, to, segments, vehicle, id],
      );
      yield page;
      [more, after] = [page.length === PAGE, page.at(-1)?.position ?? after];
    }
  }

  async digests(edition: string): Promise<Map<string, string>> {
    const digests = new Map<string, string>();
    for await (const page of this.recordings({ edition, after: 0 })) {
      for (const { body } of page) digests.set(body.trace, body.digest);
    }
    return digests;
  }

  async eraseRecordings(whose: { id: string } | { vehicle: string }) {
    // The later parts of a trace have its id with `~2` and so on.
    const [where, wanted] =
      "id" in whose
        ? ["trip_id = $1 OR CASE WHEN strpos(trip_id, '~') > 0 THEN body->>'trace' = $1 END", whose.id]
        : ["vehicle_id = $1", whose.vehicle];
    const deletion = `DELETE FROM recorded_trips WHERE ${where} RETURNING edition, body`;
    return (await this.#query<{ edition: string; body: Recording["body"] }>(deletion, wanted)).map(
      ({ edition, body }) => ({ edition, distanceM: body.spans.reduce((sum, [fromM, toM]) => sum + toM - fromM, 0) }),
    );
  }

  async keepEditions(editions: string[]): Promise<void> {
    const some = `SELECT ctid FROM recorded_trips WHERE edition <> ALL($1::text[]) LIMIT ${DELETED_AT_ONCE}`;
    const deletion = `DELETE FROM recorded_trips WHERE ctid = ANY(ARRAY(${some})) RETURNING 1`;
    while ((await this.#query(deletion, editions)).length === DELETED_AT_ONCE);
  }

  #query<Row extends QueryResultRow>(sql: string, ...values: unknown[]): Promise<Row[]> {
    return rowsOf(this.#database, sql, values);
  }
}
