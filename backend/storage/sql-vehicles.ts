import type { Identity } from "../traffic/vehicles/identity.ts";
import type { VehicleStore } from "../traffic/vehicles/vehicle-store.ts";
import type { Database } from "./database.ts";
import { rowsOf } from "./statements.ts";

/** What the `log` table says of vehicles. */
export class SqlVehicles implements VehicleStore {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async usedSince(time: number): Promise<(Identity & { until: number })[]> {
    const rows = await rowsOf<{ id: string; owner: string | null; until: number }>(
      this.#database,
      `SELECT vehicle_id AS id, owner, max(arrive_at + 0)::float8 AS until FROM log
       WHERE trip_id IS NOT NULL AND int8range(depart_at, arrive_at, '[]') && int8range($1, NULL, '[]')
         AND vehicle_id || '' IS NOT NULL AND coalesce(owner, 'fleet:') LIKE 'fleet:%'
       GROUP BY 1, 2`,
      [Math.max(0, time)],
    );
    return rows.map(({ id, owner, until }) => ({ id, owner: owner ?? undefined, until }));
  }
}
