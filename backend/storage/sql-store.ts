import { PrismaPg } from "@prisma/adapter-pg";
import type { QueryResultRow } from "pg";
import { NO_EDITS } from "../../routing/graph/edits.ts";
import type { Atlas } from "../traffic/atlas.ts";
import { addOpened, OPENINGS } from "../traffic/corrections/openings.ts";
import { EMPTY_LOG, type IncidentRevision, type IncidentSelection } from "../traffic/log.ts";
import type {
  History,
  LogRecord,
  Mark,
  NoteKeys,
  NoteRevision,
  NoteSelection,
  Revision,
  Selection,
} from "../traffic/log.ts";
import { shared, type Database } from "./database.ts";
import { PrismaClient } from "./generated/client.ts";
import { COLUMNS, READ_COLUMNS, readRow, writeKey, writeRow, type Column, type ReadRow } from "./log-rows.ts";
import { migrate } from "./migrations.ts";
import { SegmentKeys } from "./segment-keys.ts";
import { SqlRemnants } from "./sql-remnants.ts";
import { rowsOf, unavailable } from "./statements.ts";

/** Small enough that a long read of history never keeps a commit waiting for long. */
const PAGE = 500;
/** A selection finds this many positions at a time; a listing seldom needs more than the first lot. */
const LOTS = [2000, 200_000];

/** What the index of notes has for one without an end. */
const NEVER = "9223372036854775807";

const NAMES = Object.keys(COLUMNS) as Column[];

/** One statement, and so one transaction. Prisma's `createMany` is an eighth as fast, and blocks the event loop. */
const APPEND = `
  WITH saved AS (
    INSERT INTO segments (key, id, digest, details) SELECT * FROM unnest($1::int4[], $2::text[], $3::text[], $4::json[])
  )
  INSERT INTO log (${NAMES.join()})
  SELECT ${NAMES.map((name) => (name === "segments" || name === "exits" ? `${name}::int4[]` : name)).join()}
  FROM unnest(${NAMES.map((name, index) => `$${index + 5}::${COLUMNS[name]}[]`).join()}) AS given (${NAMES.join()})`;

/** A database on a full disk, or a read-only one, still answers. Only a write that needs new room tells. */
const PROVE_ROOM = `CREATE TABLE _room AS SELECT repeat('x', 1000) FROM generate_series(1, 250); DROP TABLE _room`;

const EMPTY_DELETED = `
  UPDATE log SET kind = 'reduced', note_topic = NULL, note_key = NULL, arrive_at = NULL, body = NULL
  WHERE note_topic = ANY($1::text[]) AND (note_key = $2 OR starts_with(note_key, $3)) AND position + 0 <= (
    SELECT max(position + 0) FROM log AS same
    WHERE same.note_topic = log.note_topic AND same.note_key = log.note_key AND same.body IS NULL
  )`;

const MARK = { position: true, knownAt: true, cti: true } as const;

function toMark(row: Record<keyof Mark, bigint> | null): Mark | undefined {
  return row ? { position: Number(row.position), knownAt: Number(row.knownAt), cti: Number(row.cti) } : undefined;
}

/** The log and its history in PostgreSQL's tables. */
export class SqlStore implements History {
  readonly remnants: SqlRemnants;
  /** Resolves once the tables hold the log up to a position, or all that is committed. In a cluster they trail it. */
  reach: (position?: number) => Promise<void> | undefined = () => undefined;
  readonly #database: Database;
  readonly #prisma: PrismaClient;
  readonly #atlas: Atlas;
  readonly #keys: SegmentKeys;
  /** Some statement has failed. On a full disk that may be a read, so that a request never gets as far as a commit. */
  #doubted = false;
  readonly #proveRoom = shared(async () => {
    await this.#database.pool.query(PROVE_ROOM);
    this.#doubted = false;
  });

  private constructor(database: Database, atlas: Atlas) {
    this.#database = database;
    this.#prisma = new PrismaClient({ adapter: new PrismaPg(database.pool) });
    this.#atlas = atlas;
    this.#keys = new SegmentKeys(atlas, () => this.#addOpened());
    database.pool.on("release", (error) => (this.#doubted ||= error instanceof Error));
    this.remnants = new SqlRemnants(database, this.#keys, (positions) => this.revisionsAt(positions));
  }

  /** Brings the tables up to date, and adds to the atlas the segments that only history has. */
  static async open(database: Database, atlas: Atlas): Promise<SqlStore> {
    await migrate(database.pool);
    const store = new SqlStore(database, atlas);
    atlas.roads.edit(NO_EDITS);
    await store.#addOpened();
    await store.#keys.load(store.#prisma);
    return store;
  }

  async append(records: readonly LogRecord[]): Promise<void> {
    const rows = records.map((record) => writeRow(record, this.#keys));
    const segments = this.#keys.unsaved();
    await this.#database.pool.query(APPEND, [
      ...(["key", "id", "digest", "details"] as const).map((name) => segments.map((segment) => segment[name])),
      ...NAMES.map((name) => rows.map((row) => row[name])),
    ]);
    this.#keys.markSaved(segments.length);
  }

  async check(): Promise<void> {
    await this.#database.reclaim();
    if (this.#doubted) await this.#proveRoom();
  }

  async recover(after: number): Promise<LogRecord[]> {
    await this.#database.reclaim();
    await this.#proveRoom();
    // The records first: every segment that they use is then sure to be among the keys.
    const rows = await this.#query<ReadRow>(`SELECT ${READ_COLUMNS} FROM log WHERE position > $1 ORDER BY position`, [
      after,
    ]);
    await this.#keys.load(this.#prisma);
    return rows.map((row) => readRow(row, this.#keys));
  }

  async lastPosition(): Promise<number> {
    const [{ last }] = await this.#query<{ last: string | null }>("SELECT max(position) AS last FROM log", []);
    return Number(last);
  }

  /** The same, and all up to there can then be read: it takes in the keys of the segments that other nodes have stored. */
  async refresh(): Promise<number> {
    const last = await this.lastPosition();
    await this.#keys.load(this.#prisma, { sameMap: true }).catch(unavailable);
    return last;
  }

  async lastMark(knownBy?: number): Promise<Mark> {
    await this.reach();
    const orderBy = [{ knownAt: "desc" as const }, { position: "desc" as const }];
    const where = knownBy === undefined ? {} : { knownAt: { lte: knownBy } };
    return (
      toMark(await this.#prisma.logRecord.findFirst({ where, orderBy, select: MARK }).catch(unavailable)) ?? EMPTY_LOG
    );
  }

  async markAt(position: number): Promise<Mark | undefined> {
    await this.reach(position);
    return toMark(await this.#prisma.logRecord.findUnique({ where: { position }, select: MARK }).catch(unavailable));
  }

  async revisions(after: number, upTo: number, limit: number, owner?: string): Promise<Revision[]> {
    await this.reach(upTo);
    const where = `position > $1 AND position <= $2 AND ${owner === undefined ? "kind = 'revision'" : "owner = $4"}`;
    return this.#revisions(`FROM log WHERE ${where} ORDER BY position LIMIT $3`, [
      after,
      upTo,
      limit,
      ...(owner === undefined ? [] : [owner]),
    ]);
  }

  /** The revisions at some positions, oldest first. */
  revisionsAt(positions: readonly string[]): Promise<Revision[]> {
    return this.#revisions("FROM log WHERE position = ANY($1::int8[]) ORDER BY position", [positions]);
  }

  async trips(ids: readonly string[], asOf: number): Promise<Revision[]> {
    await this.reach(asOf);
    const latest = "SELECT * FROM log WHERE trip_id = wanted AND position <= $2 ORDER BY position DESC LIMIT 1";
    return this.#revisions(`FROM unnest($1::text[]) AS wanted, LATERAL (${latest}) AS log`, [ids, asOf]);
  }

  async *select(selection: Selection): AsyncIterable<Revision[]> {
    await this.reach(selection.asOf);
    let { bookedAfter = 0 } = selection;
    for (let lot = 0; ; lot = 1) {
      const positions = await this.#positionsOf({ ...selection, bookedAfter }, LOTS[lot]);
      for (let first = 0; first < positions.length; first += PAGE) {
        const wanted = [positions.slice(first, first + PAGE)];
        const page = await this.#revisions(
          "FROM log WHERE position = ANY($1::int8[]) ORDER BY booked_position",
          wanted,
        );
        if (page.length === 0) continue; // They have been reduced since they were found.
        bookedAfter = page[page.length - 1].bookedPosition;
        yield page;
      }
      if (positions.length < LOTS[lot]) return;
    }
  }

  async *incidents({ asOf, ids, from = 0, openedAfter = 0 }: IncidentSelection): AsyncIterable<IncidentRevision[]> {
    await this.reach(asOf);
    // Only the incidents' own index is walked, so the cost does not grow with the history of trips.
    const found = await this.#query<{ position: string }>(
      `SELECT position FROM log
       WHERE position = ANY(ARRAY(
           SELECT max(position) FROM log
           WHERE ${ids ? "incident_id = ANY($4::text[])" : "incident_id IS NOT NULL"} AND position <= $1
           GROUP BY incident_id
         ))
         AND booked_position + 0 > $2::int8 AND (arrive_at IS NULL OR arrive_at >= $3)
       ORDER BY booked_position + 0`,
      [asOf, openedAfter, from, ...(ids ? [ids] : [])],
    );
    for (let first = 0; first < found.length; first += PAGE) {
      const rows = await this.#query<ReadRow>(
        `SELECT ${READ_COLUMNS} FROM log WHERE position = ANY($1::int8[]) ORDER BY booked_position`,
        [found.slice(first, first + PAGE).map(({ position }) => position)],
      );
      yield rows.map((row) => readRow(row, this.#keys)).filter((record) => record.incident !== undefined);
    }
  }

  async *notes(selection: NoteSelection): AsyncIterable<NoteRevision[]> {
    await this.reach(selection.asOf);
    yield* this.#storedNotes(selection);
  }

  async emptyDeleted({ topics, key, prefix }: NoteKeys): Promise<void> {
    await this.reach();
    // Without its closing quote, a stored key is how the longer ones begin.
    const values = [topics, writeKey(key), prefix === undefined ? null : writeKey(prefix).slice(0, -1)];
    await this.#database.rewrites.take(() => this.#query(EMPTY_DELETED, values));
  }

  #addOpened(): Promise<void> {
    return addOpened(this.#storedNotes({ asOf: Number.MAX_SAFE_INTEGER, topic: OPENINGS }), this.#atlas.roads);
  }

  async *#storedNotes({ asOf, topic, keys, from = 0 }: NoteSelection): AsyncIterable<NoteRevision[]> {
    const latest = (key: string) =>
      `SELECT max(position) FROM log AS same WHERE note_topic = $1 AND note_key = ${key} AND position <= $2`;
    const candidates = keys
      ? `position = ANY(ARRAY(SELECT (${latest("wanted")}) FROM unnest($4::text[]) AS wanted))`
      : `note_topic = $1 AND position = (${latest("log.note_key")})`;
    const found = await this.#query<{ position: string }>(
      `SELECT position FROM log
       WHERE ${candidates} AND body IS NOT NULL AND coalesce(arrive_at, ${NEVER}) >= $3 ORDER BY position + 0`,
      [topic, asOf, from, ...(keys ? [keys.map(writeKey)] : [])],
    );
    for (let first = 0; first < found.length; first += PAGE) {
      const wanted = [found.slice(first, first + PAGE).map(({ position }) => position)];
      const records = await this.#records("FROM log WHERE position = ANY($1::int8[]) ORDER BY position", wanted);
      yield records.filter((record) => record.note !== undefined);
    }
  }

  async records(after: number, upTo: number, withTrips: boolean): Promise<LogRecord[]> {
    await this.reach(upTo);
    const kinds = withTrips ? "'revision', 'incident', 'note'" : "'incident', 'note'";
    const where = `position > $1 AND position <= $2 AND (position = $2 OR kind IN (${kinds}))`;
    return this.#records(`FROM log WHERE ${where} ORDER BY position`, [after, upTo]);
  }

  async #positionsOf(selection: Selection, limit: number): Promise<string[]> {
    const { asOf, bookedAfter, from = 0, to = Infinity, segments, vehicle, owner, ended } = selection;
    const values: unknown[] = [asOf, bookedAfter, limit];
    const given = (value: unknown) => `$${values.push(value)}`;
    const inTime = from > 0 || to < Infinity;
    // Given a column to sort by, the planner would walk its index through all of history, hoping to fill the limit.
    const order = inTime ? "booked_position + 0" : "booked_position";
    // Given a bound on a position, it would read that index too, half of history long, to spare itself a few rows.
    const [position, booked] = [inTime ? "position + 0" : "position", to < Infinity ? order : "booked_position"];
    const conditions = [
      inTime &&
        `int8range(depart_at, arrive_at, '[]') && int8range(${given(from)}, ${given(to < Infinity ? to : null)}, '[]')`,
      segments && `segments && ${given(this.#keys.knownKeys(segments))}::int4[]`,
      vehicle !== undefined && `vehicle_id = ${given(vehicle)}`,
      owner !== undefined && `owner = ${given(owner)}`,
      ended && `coalesce(ended, '') = ANY(${given(ended.map((one) => one ?? ""))})`,
    ];
    const rows = await this.#query<{ position: string }>(
      `SELECT position FROM log
       WHERE trip_id IS NOT NULL AND ${position} <= $1 AND ${booked} > $2
         ${conditions.map((condition) => (condition ? `AND ${condition}` : "")).join(" ")}
         AND position = (
           SELECT max(position) FROM log AS same WHERE same.booked_position = log.booked_position AND same.position <= $1
         )
       ORDER BY ${order} LIMIT $3`,
      values,
    );
    return rows.map(({ position }) => position);
  }

  async #revisions(source: string, values: unknown[]): Promise<Revision[]> {
    return (await this.#records(source, values)).filter((record) => record.trip !== undefined);
  }

  async #records(source: string, values: unknown[]): Promise<LogRecord[]> {
    const rows = await this.#query<ReadRow>(`SELECT ${READ_COLUMNS} ${source}`, values);
    return rows.map((row) => readRow(row, this.#keys));
  }

  #query<Row extends QueryResultRow>(sql: string, values: unknown[]): Promise<Row[]> {
    return rowsOf(this.#database, sql, values);
  }
}
