import type { ReadingOptions } from "../../protocol/imports.ts";
import type { Contents } from "../../traffic/imports/contents.ts";
import { inSlices } from "../../traffic/imports/slices.ts";
import { readTextFile } from "../text-file.ts";
import { CellReader, type Setting } from "./cell-reader.ts";
import { kindOf, lacksColumns, namedColumns } from "./columns.ts";
import type { Field } from "./fields.ts";
import { readCsv } from "./csv.ts";
import { readGpx } from "./gpx.ts";
import { readJson } from "./json.ts";
import { roundsOf } from "./rounds.ts";
import { option, quoted, refusal, type Cells, type Sheet } from "./sheet.ts";
import { checkCells } from "./sizes.ts";
import { tracesOf } from "./traces.ts";
import { tripsOf } from "./trips.ts";

const SHARED: Field[] = ["id", "vehicle", "time", "date", "heading"];
const OF_TRACES: Field[] = ["lat", "lon", "position", "accuracy_m", "polyline"];

/** The format is told from the content, since an upload has no name and a file's may be wrong. */
async function sheetOf(text: string, named: Cells): Promise<Sheet> {
  if (/^\s*</.test(text)) return inSlices(readGpx(text));
  // JSON under a comment is still JSON, and is told what is wrong with it as such.
  if (/^\s*((#|\/\/|\/\*|```).*\s+)?(\{|\[\s*[{\]])/.test(text)) return inSlices(readJson(text, named));
  if (/^[@/~.\w-][^\n,;\t]*\.\w+\s*$/.test(text)) throw refusal("is only a file's name; use curl --data-binary @FILE");
  return readCsv(text, named);
}

/** A trip with no time leaves now, which must not happen only because its time's heading is unknown. */
function checkTimes({ headings, unread }: Sheet, kind: Contents["kind"], named: Cells): void {
  if (headings.time || headings.arrive_by) return;
  const likely = [...unread].find(([, value]) => /\d:\d\d|^\d{1,4}[-/.]\d\d?[-/.]\d|^1\d{9}(\d{3})?$/.test(value))?.[0];
  if (likely !== undefined && named.time === undefined && !headings.date) {
    const remedy = `if it is the ${kind === "trips" ? "departure" : "fix's time"}, give ${option("column", quoted(`time=${likely}`))}`;
    throw refusal(`has times under the unknown heading ${quoted(likely)}; ${remedy}, and otherwise --column time=`);
  }
  if (kind === "traces" && !headings.date) {
    throw refusal(`has no column of times, which traces need; name it with ${option("column", "time=HEADING")}`);
  }
}

async function readRounds(sheet: Sheet, options: ReadingOptions, setting: Setting): Promise<Contents> {
  // The order of a date is settled by the reader of the stops' times.
  const reader = await inSlices(CellReader.of(sheet, { dateOrder: "dmy", ...options }, setting));
  const trips = await roundsOf(sheet, reader, options, setting);
  const unread = [...sheet.unread.keys()].slice(0, 50).map(quoted);
  const warnings = [...reader.warnings, ...(unread.length > 0 ? [`Not read: ${unread.join(", ")}.`] : [])];
  const stops = trips.reduce((sum, { intent }) => sum + intent.via.length + 1, 0);
  return { kind: "trips", trips, stops, format: sheet.format, warnings, rejections: reader.rejections };
}

/** The trips, the rounds or the traces in a user's file. A fault in one row rejects that row; doubt about the file refuses it. */
export async function readImport(bytes: Uint8Array, options: ReadingOptions, setting: Setting): Promise<Contents> {
  const named = namedColumns(options);
  const sheet = await sheetOf(await readTextFile(bytes, "body", { legacy: true }), named);
  const { format, headings, rows, unread } = sheet;
  const absent = (Object.keys(named) as Field[]).find((field) => named[field] && !headings[field]);
  if (absent) throw refusal(`has no column ${quoted(named[absent] ?? "")}, which was named as ${absent}`);
  // An empty file would cancel all the trips of an earlier one of its name.
  if (rows.length === 0) throw refusal("has no rows");
  await inSlices(checkCells(sheet));
  const kind = kindOf((field) => field in headings);
  if (!kind && rows[0].fault) throw refusal(`has nothing that can be read; in row ${rows[0].row}, ${rows[0].fault}`);
  if (!kind) throw lacksColumns([...Object.values(headings), ...unread.keys()]);
  if (kind === "rounds") return readRounds(sheet, options, setting);
  checkTimes(sheet, kind, named);

  const reader = await inSlices(CellReader.of(sheet, options, setting));
  const items =
    kind === "trips"
      ? { kind, trips: await inSlices(tripsOf(reader)) }
      : { kind, traces: await inSlices(tracesOf(sheet, reader, options, setting)) };
  const isForeign = (field: Field) => !SHARED.includes(field) && OF_TRACES.includes(field) !== (kind === "traces");
  const unused = [
    ...unread.keys(),
    ...Object.entries(headings).flatMap(([field, name]) => (isForeign(field as Field) ? name : [])),
  ];
  if (unused.length > 0) reader.warnings.add(`Not read: ${unused.slice(0, 50).map(quoted).join(", ")}.`);
  if (!(headings.time ?? headings.arrive_by ?? headings.date))
    reader.warnings.add("There is no column of times, so the trips leave now.");
  return { ...items, format, warnings: [...reader.warnings], rejections: reader.rejections };
}
