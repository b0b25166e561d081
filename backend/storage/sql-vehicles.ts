import type { QueryResultRow } from "pg";
import { Problem } from "../protocol/problem.ts";
import { keyOf, type Identity } from "../traffic/vehicles/identity.ts";
import type { VehicleStore } from "../traffic/vehicles/vehicle-store.ts";
import type { Database } from "./database.ts";
import { writeKey } from "./log-rows.ts";

/** What the `log` table says of vehicles. */
export class SqlVehicles implements VehicleStore {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async usedSince(time: number): Promise<(Identity & { until: number })[]> {
    const rows = await this.#query<{ id: string; owner: string | null; until: number }>(
      `SELECT vehicle_id AS id, owner, max(arrive_at + 0)::float8 AS until FROM log
       WHERE trip_id IS NOT NULL AND int8range(depart_at, arrive_at, '[]') && int8range($1, NULL, '[]')
         AND vehicle_id || '' IS NOT NULL AND coalesce(owner, 'fleet:') LIKE 'fleet:%'
       GROUP BY 1, 2`,
      [Math.max(0, time)],
    );
    return rows.map(({ id, owner, until }) => ({ id, owner: owner ?? undefined, until }));
  }

  async emptyNotes(topics: readonly string[], vehicle: Identity, upTo: number): Promise<void> {
    // With an empty owner and without its closing quote, the key is how those of all owners begin.
    const anyOwner = vehicle.owner === undefined ? writeKey(keyOf({ ...vehicle, owner: "" })).slice(0, -1) : null;
    await this.#database.rewrites.take(() =>
      this.#query(
        `UPDATE log SET kind = 'reduced', note_topic = NULL, note_key = NULL, arrive_at = NULL, body = NULL
         WHERE note_topic = ANY($1::text[]) AND (note_key = $2 OR starts_with(note_key, $3)) AND position + 0 <= $4`,
        [topics, writeKey(keyOf(vehicle)), anyOwner, upTo],
      ),
    );
  }

  async #query<Row extends QueryResultRow>(sql: string, values: unknown[]): Promise<Row[]> {
    const { rows } = await this.#database.pool.query<Row>(sql, values).catch((cause: unknown) => {
      throw new Problem("unavailable", "the store does not answer just now; try again", { cause });
    });
    return rows;
  }
}
