import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { quoteText } from "../queries/query-text.ts";
import { counted } from "../wording.ts";

export type Measure = "vehicles" | "wait";

/** An alert's name and query. The `limit` is in vehicles or minutes. Without a `road` it watches every named one. */
export function ruleOf(measure: Measure, limit: number, road?: string): { name: string; cql: string } {
  const where = road === undefined ? "road <> ''" : `road = ${quoteText(road)}`;
  const [what, cql] = {
    vehicles: [
      `Over ${counted(limit, "vehicle")}`,
      `SELECT road, count(*) AS vehicles FROM occupancy\nWHERE ${where}\nGROUP BY road HAVING count(*) > ${limit}`,
    ],
    wait: [
      `A wait of over ${limit} min`,
      `SELECT road, max(delayS) AS waitS FROM speeds\nWHERE ${where} AND delayS > ${Math.round(60 * limit)}\nGROUP BY road`,
    ],
  }[measure];
  return { name: `${what} on ${roadLabel(road) || "one road"}`.slice(0, 200), cql };
}
