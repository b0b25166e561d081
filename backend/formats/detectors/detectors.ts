import type { Position } from "../../../routing/graph/geo.ts";
import { DetectorRequest } from "../../protocol/detectors.ts";
import { parse } from "../../protocol/problem.ts";
import type { PlacesQuery } from "../../protocol/table-imports.ts";
import { readNumber } from "../imports/positions.ts";
import { quoted, RowError } from "../imports/sheet.ts";
import { checkShort } from "../imports/sizes.ts";
import { cellReader, textOf } from "../rows/cells.ts";
import { openRowUpload } from "../rows/row-file.ts";
import { PLACE_FIELDS, placeReader } from "../rows/table-places.ts";
import { Table } from "../rows/table.ts";

/** The headings of a detector's id, in this file and in one of readings. */
export const DETECTOR_ID = [
  "(detector|detektor|det|sensor|loop|counter)(id|no|nr|number|code)?",
  "id",
  "(station|site|countpoint)(id|no|nr|number|code)?",
];
const FIELDS = {
  id: DETECTOR_ID,
  name: ["(detector|station|site)?name|namn|label", "description"],
  bearing: ["(bearing|heading|azimuth)(deg|degrees)?", "direction(oftravel)?|dir|riktning|richtung"],
  exitBearing: ["(exit|to|turn)(bearing|heading|direction)"],
  lane: ["lane(id|no|nr|number)?"],
  checkOnly: ["checkonly"],
  ...PLACE_FIELDS,
};
const COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw".split(" ");

/** Degrees, or a point of the compass such as NE, SB or westbound. */
function readBearing(cell: unknown): number {
  const text = textOf(cell).trim();
  checkShort(text);
  const letters = text.toLowerCase().replace(/[-\s]|orth|outh|(?<=e)ast|(?<=w)est|b(ound)?$/g, "");
  if (COMPASS.includes(letters)) return COMPASS.indexOf(letters) * 22.5;
  const degrees = /\d/.test(text) ? readNumber(text.replace(/\s*[°º]$/, "")) : NaN;
  if (degrees >= 0 && degrees <= 360) return degrees;
  throw new RowError(`${quoted(text)} is not degrees from 0 to 360, or a point of the compass such as NE`);
}

interface Setting {
  fits: (position: Position) => boolean;
  /** Throws a `Problem` for one that cannot be registered. */
  check: (detector: DetectorRequest) => void;
}

export async function readDetectors(bytes: Uint8Array, options: PlacesQuery, { fits, check }: Setting) {
  const table = new Table(await openRowUpload(bytes), FIELDS, options);
  table.need("id");
  const placeOf = placeReader(table, options, fits);
  table.need("bearing");
  const readTruth = await cellReader(table.file, "", "boolean", {}, "UTC");
  const [detectors, rows] = [[] as DetectorRequest[], new Map<string, number>()];

  await table.each((entry) => {
    const id = table.id(entry, "id");
    if (rows.has(id)) throw table.fault("id", `is also that of ${table.noun} ${rows.get(id)}`);
    const { type, coordinates } = placeOf(entry);
    if (type !== "Point" && !(type === "MultiPoint" && coordinates.length === 1))
      throw table.fault("geometry", `must be a Point, not a ${type}`);
    const lane = table.value(entry, "lane", textOf);
    const detector = parse(DetectorRequest, {
      id,
      name: table.text(entry, "name"),
      position: coordinates.flat(),
      bearing: table.required(entry, "bearing", readBearing),
      exitBearing: table.value(entry, "exitBearing", readBearing),
      lane: lane?.toLowerCase() === "all" ? undefined : lane,
      checkOnly: table.value(entry, "checkOnly", readTruth),
    });
    check(detector);
    rows.set(id, entry.row);
    detectors.push(detector);
  }, "id");

  table.warnOfUnread();
  return { detectors, outcome: table.outcome(detectors.length) };
}
