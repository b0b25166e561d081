import { createHmac, randomBytes } from "node:crypto";
import type { QueryResultRow } from "pg";
import { Problem } from "../protocol/problem.ts";
import type { Mark, Revision } from "../traffic/log.ts";
import { HistoryLock } from "../traffic/privacy/history-lock.ts";
import type { Piece, PieceSelection, Placed, Recount } from "../traffic/privacy/remnant-store.ts";
import type { Cause, RemnantStore, WholeTrip, Whose } from "../traffic/privacy/remnant-store.ts";
import { planOfStay, type Remnant } from "../traffic/privacy/remnants.ts";
import { readCountRow, writeCountRows, type CountRow } from "./count-rows.ts";
import type { Database } from "./database.ts";
import { COLUMNS } from "./log-rows.ts";
import type { SegmentKeys } from "./segment-keys.ts";
import { rowsOf } from "./statements.ts";

/** Small enough that a long read never keeps a commit waiting for long. */
const PAGE = { counts: 50, revisions: 250 };
const SECRET = "gone_trips";

/** Named by what stays, so that a column added later is emptied too. */
const EMPTIED = Object.keys(COLUMNS).filter((name) => !["position", "kind", "known_at", "cti"].includes(name));

const WHOLE_TRIP = `trip_id AS id, booked_position::float8 AS "bookedPosition",
  (SELECT count(*) FROM log AS same WHERE same.booked_position = found.booked_position)::float8 AS revisions`;

/**
 * One statement, and so one transaction. Of two that race for a record, the second finds it empty and does nothing. A
 * report's body is searched as text, since it may not be JSON to PostgreSQL.
 */
const replacing = (also: string) => `
  WITH found AS (
    SELECT FROM log WHERE position = ANY($2::int8[]) AND trip_id IS NOT NULL ORDER BY position FOR UPDATE
  ), whole AS (
    SELECT FROM found HAVING count(*) = cardinality($2::int8[])
  ), emptied AS (
    UPDATE log SET kind = 'reduced', ${EMPTIED.map((name) => `${name} = NULL`).join()}
    FROM whole WHERE position = ANY($2::int8[])
  ), gone AS (
    INSERT INTO gone_trips SELECT unnest($3::text[]) FROM whole ON CONFLICT DO NOTHING
  ), links AS (
    DELETE FROM shares USING whole WHERE trip_id = ANY($1::text[])
  ), claims AS (
    DELETE FROM imported_trips USING whole
    WHERE generation = 1 AND key = ANY($1) OR generation > 1 AND left(key, 120) || '~' || generation::text = ANY($1)
  ), reports AS (
    DELETE FROM incident_reports USING whole WHERE substring(body FROM $6::text) = ANY($4::text[])
  ), counted AS (
    INSERT INTO counts SELECT given.* FROM whole, json_to_recordset($5)
      AS given (id text, enter_at int8, exit_at int8, segments int4[], positions int8[], stays text)
  )${also}
  SELECT FROM whole`;

/** What a cluster does besides. A message that a sink has yet to deliver may tell of an erased trip. */
const IN_CLUSTER: Record<Cause, string> = {
  retention: ", tallied AS (UPDATE _cluster_rewrites SET rewrites = rewrites + 1 FROM whole)",
  erasure: `, tallied AS (UPDATE _cluster_rewrites SET rewrites = rewrites + 1, erasures = erasures + 1 FROM whole),
    unsent AS (UPDATE _cluster_sinks SET sending = NULL FROM whole WHERE sending IS NOT NULL)`,
};
const TRIP_IN_REPORT = String.raw`[{,]"trip":("(?:[^"\\]|\\.)*")`;

/** The `counts` and `gone_trips` tables, and the one statement that moves trips there from the log. */
export class SqlRemnants implements RemnantStore {
  readonly lock: HistoryLock;
  /** Set for a cluster's history, which trails the log and which other nodes rewrite too. */
  shared?: { reach(position?: number): Promise<void> | undefined };
  readonly #database: Database;
  readonly #keys: SegmentKeys;
  readonly #revisionsAt: (positions: readonly string[]) => Promise<Revision[]>;
  #secret?: string;

  constructor(
    database: Database,
    keys: SegmentKeys,
    revisionsAt: (positions: readonly string[]) => Promise<Revision[]>,
  ) {
    this.lock = new HistoryLock(database.rewrites);
    this.#database = database;
    this.#keys = keys;
    this.#revisionsAt = revisionsAt;
  }

  /** How often a cluster's history has been rewritten, and how often by an erasure. */
  async tally(): Promise<{ rewrites: number; erasures: number }> {
    return (await this.#query<{ rewrites: number; erasures: number }>("SELECT * FROM _cluster_rewrites", []))[0];
  }

  async vigil(): Promise<() => Promise<void>> {
    const before = this.shared && (await this.tally());
    return async () => {
      if (before && (await this.tally()).rewrites !== before.rewrites)
        throw new Problem("unavailable", "trips were reduced to counts while this node read history; ask again");
    };
  }

  async *pieces({ asOf, from = 0, to = Infinity, segments }: PieceSelection): AsyncIterable<Piece[]> {
    await this.shared?.reach(asOf);
    const rows = this.#remnants(
      `int8range(enter_at, exit_at, '[]') && int8range($1, $2, '[]') AND positions[1] <= $3
       AND ($4::int4[] IS NULL OR segments && $4)`,
      [Math.max(0, from), to < Infinity ? to : null, asOf, segments && this.#keys.knownKeys(segments)],
    );
    for await (const page of rows) {
      const pieces = page.flatMap(([id, { segment, enterAt, beliefs }]) => {
        const belief = beliefs.findLast(({ position }) => position <= asOf);
        if (!belief?.lastsMs || enterAt > to || enterAt + belief.lastsMs < from) return [];
        return segments?.has(segment) === false ? [] : { id, plan: planOfStay({ segment, enterAt, ...belief }) };
      });
      if (pieces.length > 0) yield pieces;
    }
  }

  async recounts(after: number, upTo: number): Promise<Recount[]> {
    await this.shared?.reach(upTo);
    const rows = this.#remnants(
      `int8range(positions[1], positions[cardinality(positions)], '[]') && int8range($1, $2, '(]')
       AND EXISTS (SELECT FROM unnest(positions) AS one WHERE one > $1 AND one <= $2)`,
      [after, upTo],
    );
    const changes: Omit<Recount, "knownAt" | "cti">[] = [];
    for await (const page of rows) {
      for (const [id, { segment, enterAt, beliefs }] of page) {
        for (const { position, ...belief } of beliefs) {
          if (position <= after || position > upTo) continue;
          changes.push({
            id,
            position,
            plan: belief.lastsMs ? planOfStay({ segment, enterAt, ...belief }) : undefined,
          });
        }
      }
    }
    if (changes.length === 0) return [];
    const marks = await this.#query<Mark>(
      `SELECT position::float8, known_at::float8 AS "knownAt", cti::float8 FROM log WHERE position = ANY($1::int8[])`,
      [[...new Set(changes.map(({ position }) => position))]],
    );
    const byPosition = new Map(marks.map((mark) => [mark.position, mark]));
    return changes
      .map((change) => ({ ...byPosition.get(change.position)!, ...change }))
      .sort((a, b) => a.position - b.position);
  }

  async isGone(id: string): Promise<boolean> {
    const secret = await this.#readSecret();
    if (secret === undefined) return false;
    return (await this.#query("SELECT FROM gone_trips WHERE digest = $1", [digestOf(id, secret)])).length > 0;
  }

  async endedBefore(time: number, limit: number): Promise<WholeTrip[]> {
    await this.shared?.reach();
    return this.#query<WholeTrip>(
      `SELECT ${WHOLE_TRIP} FROM (
         SELECT trip_id, booked_position FROM log
         WHERE kind = 'revision' AND arrive_at < $1 AND known_at + 0 < $1
           AND position = (SELECT max(position) FROM log AS same WHERE same.booked_position = log.booked_position)
         ORDER BY arrive_at LIMIT $2
       ) AS found`,
      [time, limit],
    );
  }

  async find(whose: Whose): Promise<WholeTrip[]> {
    await this.shared?.reach();
    const [column, wanted] = "id" in whose ? ["trip_id", whose.id] : ["vehicle_id", whose.vehicle];
    return this.#query<WholeTrip>(
      `SELECT ${WHOLE_TRIP} FROM (
         SELECT DISTINCT trip_id, booked_position FROM log WHERE ${column} = $1 AND ($2::text IS NULL OR owner || '' = $2)
       ) AS found ORDER BY booked_position`,
      [wanted, whose.owner],
    );
  }

  /** Those of the trips booked at these positions that are still whole. */
  async bookedAt(positions: readonly number[]): Promise<WholeTrip[]> {
    await this.shared?.reach();
    return this.#query<WholeTrip>(
      `SELECT ${WHOLE_TRIP} FROM log AS found WHERE position = ANY($1::int8[]) AND trip_id IS NOT NULL ORDER BY position`,
      [positions],
    );
  }

  async *revisionsOf(trips: readonly WholeTrip[], pooled: boolean): AsyncIterable<Placed[]> {
    // A question by known time ends at the last record of a millisecond. Changes may not cross a move of the CTI.
    // Given `=`, the planner might walk the primary key back from the log's end.
    const lastOfInstant = `(SELECT position FROM log AS same
      WHERE same.known_at BETWEEN log.known_at AND log.known_at AND same.cti = log.cti
      ORDER BY same.known_at DESC, same.position DESC LIMIT 1)`;
    const rows = await this.#query<{ position: string; trip: string; placed: number }>(
      `SELECT position, booked_position AS trip, ${pooled ? lastOfInstant : "position"}::float8 AS placed FROM log
       WHERE booked_position = ANY($1::int8[]) AND trip_id IS NOT NULL ORDER BY booked_position, position`,
      [trips.map(({ bookedPosition }) => bookedPosition)],
    );
    const places = new Map(
      rows.map(({ position, trip, placed }, index) => {
        const next = rows.at(index + 1);
        return [Number(position), next?.trip === trip && next.placed === placed ? 0 : placed];
      }),
    );
    for (let first = 0; first < rows.length; first += PAGE.revisions) {
      const page = await this.#revisionsAt(rows.slice(first, first + PAGE.revisions).map(({ position }) => position));
      yield page.map(({ trip: { id, plan }, position }) => ({ id, plan, position, placedAt: places.get(position)! }));
    }
  }

  async replace(
    ids: readonly string[],
    positions: readonly number[],
    remnants: readonly Remnant[],
    cause: Cause = "erasure",
  ): Promise<boolean> {
    const secret = (await this.#readSecret()) ?? (await this.#makeSecret());
    const done = await this.#query(replacing(this.shared ? IN_CLUSTER[cause] : ""), [
      ids,
      positions,
      ids.map((id) => digestOf(id, secret)).sort(),
      ids.map((id) => JSON.stringify(id)),
      JSON.stringify(writeCountRows(remnants, this.#keys)),
      TRIP_IN_REPORT,
    ]);
    return done.length > 0;
  }

  async dropLeftovers(time: number): Promise<void> {
    await this.#query(
      `WITH links AS (DELETE FROM shares WHERE expires_at < $1)
       DELETE FROM incident_reports WHERE substring(body FROM '[{,]"receivedAt":([0-9]+)')::int8 < $1`,
      [time],
    );
  }

  /** Each with an id that lasts, since a row never changes. */
  async *#remnants(where: string, values: unknown[]): AsyncIterable<[id: string, remnant: Remnant][]> {
    const found = await this.#query<{ id: string }>(`SELECT id FROM counts WHERE ${where}`, values);
    for (let first = 0; first < found.length; first += PAGE.counts) {
      const rows = await this.#query<Pick<CountRow, "id" | "enter_at" | "stays">>(
        "SELECT id, enter_at::float8, stays FROM counts WHERE id = ANY($1::text[])",
        [found.slice(first, first + PAGE.counts).map(({ id }) => id)],
      );
      yield rows.flatMap((row) =>
        readCountRow(row, this.#keys).map((remnant, index): [string, Remnant] => [`${row.id}.${index}`, remnant]),
      );
    }
  }

  async #readSecret(): Promise<string | undefined> {
    this.#secret ??= (await this.#query<{ value: string }>("SELECT value FROM secrets WHERE name = $1", [SECRET])).at(
      0,
    )?.value;
    return this.#secret;
  }

  async #makeSecret(): Promise<string> {
    const [{ value }] = await this.#query<{ value: string }>(
      "INSERT INTO secrets VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = secrets.value RETURNING value",
      [SECRET, randomBytes(32).toString("base64url")],
    );
    return (this.#secret = value);
  }

  #query<Row extends QueryResultRow>(sql: string, values: unknown[]): Promise<Row[]> {
    return rowsOf(this.#database, sql, values);
  }
}

function digestOf(id: string, secret: string): string {
  return createHmac("sha256", secret).update(id).digest().toString("base64url", 0, 16);
}
