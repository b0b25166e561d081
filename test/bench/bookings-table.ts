// What a user would build instead of the ledger: one PostgreSQL row for each vehicle's time on each segment.
import pg from "pg";
import { startPostgres } from "../support/postgres.ts";
import { findProgram } from "../support/programs.ts";

/** The ledger is in memory, so the table is spared the disk as well, and has room to keep all its pages. */
const SETTINGS = {
  fsync: "off",
  jit: "off",
  synchronous_commit: "off",
  shared_buffers: "4GB",
  maintenance_work_mem: "1GB",
  work_mem: "64MB",
  max_wal_size: "8GB",
};

const INSERT = `INSERT INTO bookings SELECT segment, trip, int8range(enter, exit)
  FROM unnest($1::int[], $2::int[], $3::int8[], $4::int8[]) AS given (segment, trip, enter, exit)`;

const LONG = "upper(during) - lower(during) > 30000";

/** The same as `during`. Written so, it keeps the planner from taking the far slower index that begins with the segment. */
const SPAN = "int8range(lower(during), upper(during))";

const COUNTS = {
  gist: "SELECT segment, count(*)::int FROM bookings WHERE during @> $1::int8 GROUP BY segment",
  // The index on start times is searched half a minute back. The few bookings that are longer have one of their own.
  starts: `SELECT segment, count(*)::int FROM (
      SELECT segment FROM bookings
      WHERE lower(during) BETWEEN $1::int8 - 30000 AND $1::int8 AND upper(during) > $1::int8 AND NOT ${LONG}
      UNION ALL SELECT segment FROM bookings WHERE ${LONG} AND ${SPAN} @> $1::int8
    ) AS driving GROUP BY segment`,
};

export async function openBookingsTable() {
  const initdb = findProgram("initdb");
  if (!initdb) throw new Error("This benchmark needs PostgreSQL's initdb and postgres");
  const postgres = await startPostgres(initdb, SETTINGS);
  const client = new pg.Client(await postgres.createDatabase());
  await client.connect();
  await client.query("CREATE EXTENSION btree_gist; CREATE TABLE bookings (segment int, trip int, during int8range)");

  /** Rows are `{ trip, segment, enterAt, exitAt }`. */
  function columnsOf(rows) {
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
        CREATE INDEX ON bookings (lower(during));
        CREATE INDEX ON bookings USING gist (${SPAN}) WHERE ${LONG}`);
      await client.query("VACUUM ANALYZE bookings");
      await client.query("CHECKPOINT");
      await client.query(
        "CREATE EXTENSION pg_prewarm; SELECT pg_prewarm(oid) FROM pg_class WHERE relname LIKE 'bookings%'",
      );
    },
    counts: Object.entries(COUNTS).map(([way, text]) => ({
      way,
      at: async (time) => (await client.query({ text, values: [time], rowMode: "array" })).rows,
    })),
    bytes: async () => Number((await client.query("SELECT pg_total_relation_size('bookings') AS size")).rows[0].size),
    close: () => client.end().then(postgres.stop),
  };
}
