import { PrismaPg } from "@prisma/adapter-pg";
import type { Corridor, CorridorStore } from "../traffic/corridors/corridor.ts";
import type { Database } from "./database.ts";
import { PrismaClient } from "./generated/client.ts";
import { unavailable } from "./statements.ts";

type Course = Pick<Corridor, "points" | "legs">;

/** The database must have been migrated, as opening its `SqlStore` does. */
export function corridorStoreOf({ pool }: Database): CorridorStore {
  const { corridor } = new PrismaClient({ adapter: new PrismaPg(pool) });
  return {
    async list() {
      const rows = await corridor.findMany({ orderBy: { number: "asc" } }).catch(unavailable);
      return rows.map(({ id, name, course }) => ({ id, name, ...(JSON.parse(course) as Course) }));
    },
    async add({ id, name, points, legs }) {
      const course = JSON.stringify({ points, legs } satisfies Course);
      await corridor.create({ data: { id, name, course } }).catch(unavailable);
    },
    async rename(id, name) {
      await corridor.updateMany({ where: { id }, data: { name } }).catch(unavailable);
    },
    async remove(id) {
      await corridor.deleteMany({ where: { id } }).catch(unavailable);
    },
  };
}
