import type { Position } from "../../../routing/graph/geo.ts";
import { wrapDegrees } from "../../../routing/graph/geo.ts";
import { MAX_SNAP_M } from "../../../routing/search/snap.ts";
import { MOST_DEMAND_ZONES, type DemandZone } from "../../protocol/demand.ts";
import type { Geometry } from "../../protocol/geometry.ts";
import { Problem } from "../../protocol/problem.ts";
import type { PlacesQuery } from "../../protocol/table-imports.ts";
import { RowError } from "../imports/sheet.ts";
import { openRowUpload } from "../rows/row-file.ts";
import { PLACE_FIELDS, placeReader } from "../rows/table-places.ts";
import { listed, Table } from "../rows/table.ts";

const FIELDS = {
  id: ["(zone|taz|zon|zona)(id|no|nr|number|code)", "zone|taz|zon|zona", "id", "no|nr|number|code|geoid"],
  name: ["(zone|taz)?name|namn|nome|nom|label|title"],
  ...PLACE_FIELDS,
};
/** A matrix has zones for the towns round about, whose trips begin at the map's edge. One beyond this is a mistake. */
const FARTHEST_M = 200_000;

function middleOf(corners: Position[]): Position {
  const [origin] = corners[0];
  const mean = (part: (corner: Position) => number) =>
    corners.reduce((sum, one) => sum + part(one), 0) / corners.length;
  const middle = [wrapDegrees(origin + mean(([lon]) => wrapDegrees(lon - origin))), mean(([, lat]) => lat)];
  return middle.map((degrees) => Math.round(degrees * 1e6) / 1e6) as Position;
}

function shapeOf(geometry: Geometry): Pick<DemandZone, "position" | "polygons"> {
  if (geometry.type === "Point" || (geometry.type === "MultiPoint" && geometry.coordinates.length === 1))
    return { position: geometry.coordinates.flat().slice(0, 2) as Position };
  if (geometry.type !== "Polygon" && geometry.type !== "MultiPolygon")
    throw new RowError(`geometry: must be an area or a point, not a ${geometry.type}`);
  const polygons = (geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates) as Position[][][];
  return { position: middleOf(polygons.flatMap(([outline]) => outline.slice(1))), polygons };
}

/** Areas or centroids. `distanceM` is how far a position is from the map's roads. */
export async function readDemandZones(bytes: Uint8Array, options: PlacesQuery, distanceM: (at: Position) => number) {
  const table = new Table(await openRowUpload(bytes), FIELDS, options);
  const within = (metres: number) => (at: Position) => Math.abs(at[1]) <= 90 && distanceM(at) <= metres;
  table.need("id", "name");
  const idField = table.has("id") ? "id" : "name";
  const placeOf = placeReader(table, options, within(MAX_SNAP_M));
  const [zones, rows, outside] = [[] as DemandZone[], new Map<string, number>(), [] as string[]];

  await table.each((entry) => {
    const id = table.id(entry, idField);
    if (rows.has(id)) throw table.fault(idField, `is also that of ${table.noun} ${rows.get(id)}`);
    const { position, polygons } = shapeOf(placeOf(entry));
    if (!within(FARTHEST_M)(position)) {
      const hint = within(FARTHEST_M)([position[1], position[0]]) ? "; swapping lon and lat would fit it" : "";
      throw new RowError(`is over ${FARTHEST_M / 1000} km from the map${hint}`);
    }
    if (zones.length === MOST_DEMAND_ZONES) throw new Problem("too-large", `body: has over ${MOST_DEMAND_ZONES} zones`);
    if (![position, ...(polygons?.flat(2) ?? [])].some(within(MAX_SNAP_M))) outside.push(id);
    rows.set(id, entry.row);
    zones.push({
      id,
      name: idField === "id" ? table.text(entry, "name")?.slice(0, 200) : undefined,
      position,
      polygons,
    });
  }, idField);

  table.refuseIfEmpty(zones.length, "zones");
  if (outside.length > 0)
    table.warnings.add(`These are off the map, so their trips begin and end on the nearest roads: ${listed(outside)}.`);
  table.warnOfUnread();
  return { zones, outcome: table.outcome(zones.length) };
}
