import { ZoneRequest } from "../../protocol/catalog.ts";
import { parse, Problem } from "../../protocol/problem.ts";
import type { Rejection, ZoneImportQuery } from "../../protocol/row-imports.ts";
import { quoted, refusal, RowError } from "../imports/sheet.ts";
import { readGeometry, sampleOf, textOf, typeOfCell } from "./cells.ts";
import type { Entry } from "./entry.ts";
import { headingOf, lookUp } from "./layout.ts";
import type { RowFile } from "./row-file.ts";

const NAMES = ["name", "zone", "title", "namn", "id"];

/** The areas in a file, each with its row. */
export async function readZones(file: RowFile, { name, nameColumn }: ZoneImportQuery) {
  const shapes = file.headings.find((heading) =>
    sampleOf(file, heading).some(([, cell]) => typeOfCell(cell, false) === "geometry"),
  );
  if (shapes === undefined) throw refusal("has no geometries; a zone is a GeoJSON Polygon or MultiPolygon");
  if (name !== undefined && file.sample.length > 1) {
    throw new Problem(
      "invalid-request",
      `name: is for a file with one zone, and this has ${file.sample.length}; give nameColumn`,
    );
  }
  const names =
    nameColumn === undefined
      ? NAMES.map((one) => lookUp(file.headings, one)).find(Boolean)
      : headingOf(file, nameColumn, "nameColumn");
  if (name === undefined && names === undefined) {
    throw refusal("has no names for its zones; give nameColumn=PROPERTY, or name=NAME if there is only one");
  }
  const zones = new Map<string, { row: number; zone: ZoneRequest }>();
  const rejections: Rejection[] = [];

  function zoneOf({ cells, fault }: Entry, shape: unknown): ZoneRequest {
    if (fault) throw new RowError(fault);
    const own = name ?? textOf(cells.get(names ?? "") ?? "").trim();
    if (own === "") throw new RowError(`${names}: is empty, and a zone needs a name`);
    const earlier = zones.get(own);
    if (earlier) throw new RowError(`${names}: ${quoted(own)} is also the name of number ${earlier.row}`);
    const geometry = readGeometry(shape ?? null);
    if (!geometry?.type.endsWith("Polygon"))
      throw new RowError(`geometry: must be an area, not ${geometry ? `a ${geometry.type}` : "empty"}`);
    return parse(ZoneRequest, { name: own, geometry });
  }

  for await (const batch of file.batches) {
    for (const entry of batch) {
      try {
        const zone = zoneOf(entry, entry.cells.get(shapes));
        zones.set(zone.name, { row: entry.row, zone });
      } catch (error) {
        if (!(error instanceof RowError || error instanceof Problem)) throw error;
        rejections.push({ row: entry.row, cause: error.message });
      }
    }
  }
  return { zones: [...zones.values()], rejections };
}
