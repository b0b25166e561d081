import type { RoadGraph } from "../../routing/graph/road-graph.ts";
import { readMatrix } from "../formats/demand/matrix.ts";
import { readProfile } from "../formats/demand/profile.ts";
import { readDemandZones } from "../formats/demand/zones.ts";
import { DemandSummary, DemandZones, Matrix, MatrixQuery, Profile, ProfileQuery } from "../protocol/demand.ts";
import { Problem } from "../protocol/problem.ts";
import { PlacesQuery, TableImport, TableQuery } from "../protocol/table-imports.ts";
import type { DemandDesk, DemandPart } from "../traffic/demand/desk.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";
import { FileBytes } from "./upload.ts";

const PARTS = { zones: "the zones", matrix: "the matrix", profile: "the time profile" };

/** The traffic that does not declare. Each file replaces the last of its kind. */
export function demandEndpoints(desk: DemandDesk, { spatialIndex }: RoadGraph): Endpoint[] {
  const path = "/v1/demand";
  const file = { method: "post", body: FileBytes, upload: "bytes", answer: TableImport } as const;

  async function take<Part extends DemandPart>(part: Part, value: DemandDesk["parts"][Part], outcome: TableImport) {
    const warnings = [...outcome.warnings, ...desk.warningsWith({ [part]: value })];
    if (!outcome.dryRun) await desk.replace(part, value);
    return { ...outcome, warnings };
  }

  return [
    endpoint({ method: "get", path, summary: "What the background demand consists of", answer: DemandSummary }, () =>
      desk.summary(),
    ),
    endpoint(
      {
        ...file,
        path: `${path}/zones`,
        summary: "Replace the zones (GeoJSON, or CSV of centroids)",
        query: PlacesQuery,
      },
      async ({ query, body }) => {
        const { zones, outcome } = await readDemandZones(body, query, (at) => spatialIndex.roughDistanceM(at));
        return take("zones", zones, outcome);
      },
    ),
    endpoint(
      { ...file, path: `${path}/matrix`, summary: "Replace the matrix (CSV, long or square)", query: TableQuery },
      async ({ query, body }) => {
        const ids = desk.parts.zones.map(({ id }) => id);
        if (ids.length === 0)
          throw new Problem("invalid-request", "body: names zones, and there are none yet; import them first");
        const { cells, outcome } = await readMatrix(body, query, ids);
        return take(
          "matrix",
          cells.sort((a, b) => b.vehicles - a.vehicles),
          outcome,
        );
      },
    ),
    endpoint(
      { ...file, path: `${path}/profile`, summary: "Replace the time profile (CSV)", query: ProfileQuery },
      async ({ query, body }) => {
        const { periods, outcome } = await readProfile(body, query);
        return take("profile", periods, outcome);
      },
    ),
    endpoint({ method: "get", path: `${path}/zones`, summary: "List the zones", answer: DemandZones }, () => ({
      zones: desk.zones(),
    })),
    endpoint(
      { method: "get", path: `${path}/matrix`, summary: "List the matrix's cells", query: MatrixQuery, answer: Matrix },
      ({ query: { from, to, offset, limit } }) => {
        const cells = desk.parts.matrix.filter(
          (cell) => cell.from === (from ?? cell.from) && cell.to === (to ?? cell.to),
        );
        return { total: cells.length, cells: cells.slice(offset, offset + limit) };
      },
    ),
    endpoint(
      { method: "get", path: `${path}/profile`, summary: "List the profile's periods", answer: Profile },
      () => ({
        periods: desk.parts.profile,
      }),
    ),
    ...(Object.keys(PARTS) as DemandPart[]).map((part) =>
      endpoint(
        { method: "delete", path: `${path}/${part}`, summary: `Delete ${PARTS[part]}`, answer: DemandSummary },
        () => desk.delete(part).then(() => desk.summary()),
      ),
    ),
  ];
}
