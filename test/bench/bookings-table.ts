// What a user would build instead of the ledger: one PostgreSQL row for each vehicle's time on each segment.
import pg from "pg";
import { startPostgres } from "../support/postgres.ts";
import { findProgram } from "../support/programs.ts";

/** The ledger is in memory, so the table is spared the disk as well, and has room to keep all its pages. */
const SETTINGS = {
  fsync: "off",
  synchronous_commit: "off",
  shared_buffers: "4GB",
  maintenance_work_mem: "1GB",
  work_mem: "64MB",
  max_wal_size: "8GB",
};

const INSERT = `INSERT INTO bookings SELECT segment, trip, int8range(enter, exit)
  FROM unnest($1::int[], $2::int[], $3::int8[], $4::int8[]) AS given (segment, trip, enter, exit)`;

const COUNTS = {
  gist: "SELECT segment, count(*)::int FROM bookings WHERE during @> $1::int8 AND $2::int8 > 0 GROUP BY segment",
  // No booking is longer than $2, which bounds the search of the index on start times.
  starts: `SELECT segment, count(*)::int FROM bookings
    WHERE lower(during) BETWEEN $1::int8 - $2::int8 AND $1::int8 AND upper(during) > $1::int8 GROUP BY segment`,
};

export async function openBookingsTable() {
  const initdb = findProgram("initdb");
  if (!initdb) throw new Error("This benchmark needs PostgreSQL's initdb and postgres");
  const postgres = await startPostgres(initdb, SETTINGS);
  const client = new pg.Client(await postgres.createDatabase());
  await client.connect();
  await client.query("CREATE EXTENSION btree_gist; CREATE TABLE bookings (segment int, trip int, during int8range)");
  let longestMs = 1;

  /** Rows are `{ trip, segment, enterAt, exitAt }`. */
  function columnsOf(rows) {
    for (const { enterAt, exitAt } of rows) longestMs = Math.max(longestMs, exitAt - enterAt);
    return ["segment", "trip", "enterAt", "exitAt"].map((name) => `{${rows.map((row) => row[name])}}`);
  }

  return {
    insert: (rows) => client.query({ name: "insert", text: INSERT, values: columnsOf(rows) }),
    /** Replaces a trip's bookings that last beyond a time, in one statement. */
    revise: (trip, from, rows) =>
      client.query({
        name: "revise",
        text: `WITH freed AS (DELETE FROM bookings WHERE trip = $5 AND upper(during) > $6) ${INSERT}`,
        values: [...columnsOf(rows), trip, from],
      }),
    async index() {
      await client.query(`CREATE INDEX ON bookings USING gist (segment, during);
        CREATE INDEX ON bookings (trip);
        CREATE INDEX ON bookings (lower(during))`);
      await client.query("VACUUM ANALYZE bookings");
      await client.query("CHECKPOINT");
    },
    counts: Object.entries(COUNTS).map(([way, text]) => ({
      way,
      at: async (time) => (await client.query({ text, values: [time, longestMs], rowMode: "array" })).rows,
    })),
    bytes: async () => Number((await client.query("SELECT pg_total_relation_size('bookings') AS size")).rows[0].size),
    close: () => client.end().then(postgres.stop),
  };
}
