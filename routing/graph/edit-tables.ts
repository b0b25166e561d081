/** The tables that follow from a map's edits. The map's own tables are never written to. */
import { bitOf } from "../osm/access.ts";
import { editTurns } from "./edit-turns.ts";
import type { MapEdits } from "./edits.ts";
import type { SegmentIndex } from "./roads.ts";
import { BACKWARD, BARRED, groupRows, ROUNDABOUT, SIGNAL, TOLL } from "./tables.ts";
import type { GraphTables, JunctionTables, SegmentTables } from "./tables.ts";

type Column = Exclude<keyof SegmentTables, "texts" | "rareRules">;

/** A copy of a column, with the rows of some segments repeated at its end. */
export function extended<Values extends SegmentTables[Column]>(values: Values, rows: readonly SegmentIndex[]): Values {
  const longer = new (values.constructor as new (length: number) => Values)(values.length + rows.length);
  longer.set(values);
  rows.forEach((row, index) => (longer[values.length + index] = values[row]));
  return longer;
}

function withOpposites({ segments: own, junctions }: GraphTables, opened: readonly SegmentIndex[]): SegmentTables {
  const segments = Object.fromEntries(
    Object.entries(own).map(([name, values]) => [
      name,
      ArrayBuffer.isView(values) ? extended(values as Int32Array, opened) : values,
    ]),
  ) as unknown as SegmentTables;
  opened.forEach((first, index) => {
    const [second, junction] = [own.head.length + index, own.tail[first]];
    [segments.opposite[first], segments.opposite[second]] = [second, first];
    [segments.tail[second], segments.head[second]] = [own.head[first], junction];
    segments.startHeading[second] = (own.endHeading[first] + 180) % 360;
    segments.endHeading[second] = (own.startHeading[first] + 180) % 360;
    segments.destination[second] = segments.destinationRef[second] = 0;
    // A new approach to a junction with signals gets one too.
    const signalled = junctions.entering
      .subarray(junctions.firstEntering[junction], junctions.firstEntering[junction + 1])
      .some((approach) => own.flags[approach] & SIGNAL);
    const kept = (own.flags[first] ^ BACKWARD) & (BACKWARD | ROUNDABOUT | TOLL);
    segments.flags[second] = kept | BARRED | (signalled ? SIGNAL : 0);
  });
  return segments;
}

function joined(junctions: JunctionTables, { tail, head }: SegmentTables): JunctionTables {
  const [leaving, entering] = [tail, head].map((ends) => groupRows(ends, junctions.nodeId.length));
  return {
    ...junctions,
    firstLeaving: leaving.first,
    leaving: leaving.rows,
    firstEntering: entering.first,
    entering: entering.rows,
  };
}

export function editTables(mapped: GraphTables, edits: MapEdits): GraphTables {
  const grows = edits.opened.length > 0;
  const segments = grows ? withOpposites(mapped, edits.opened) : { ...mapped.segments };
  /** Only the columns that change are copied. */
  const column = (name: Column) => {
    if (segments[name] === mapped.segments[name]) Object.assign(segments, { [name]: segments[name].slice() });
    return segments[name];
  };
  for (const { segment, lanes, kmh, greenShare, open } of edits.segments) {
    if (lanes !== undefined) column("lanes")[segment] = lanes;
    if (kmh !== undefined) {
      column("kmh")[segment] = kmh;
      column("freeFlowMs")[segment] = Math.max(1, Math.round((3600 * segments.lengthM[segment]) / kmh));
    }
    const flag = (bit: number, set: boolean) =>
      (column("flags")[segment] = set ? segments.flags[segment] | bit : segments.flags[segment] & ~bit);
    if (greenShare !== undefined) flag(SIGNAL, greenShare < 1);
    if (open !== undefined) flag(BARRED, !open);
    const opposite = segments.opposite[segment];
    // The map has a contraflow lane here, for buses alone.
    if (open && opposite >= 0 && segments.classes[opposite] & ~segments.classes[segment] & bitOf("car")) {
      column("classes")[segment] |= segments.classes[opposite];
      for (const name of ["localClasses", "rare"] as const) column(name)[segment] = segments[name][opposite];
    }
  }

  const junctions = grows ? joined(mapped.junctions, segments) : mapped.junctions;
  const turnsStand = segments.flags === mapped.segments.flags && edits.bannedTurns.length === 0;
  const tables = { ...mapped, segments, junctions };
  // Turns go by the classes as they are before any are barred, so that a vehicle on a barred road can still leave it.
  const turns = turnsStand ? mapped.turns : editTurns(mapped, tables, edits);
  const edited = [
    ...edits.segments.map(({ segment }) => segment),
    ...edits.opened.map((one) => segments.opposite[one]),
  ];
  for (const segment of edited) if (segments.flags[segment] & BARRED) column("classes")[segment] = 0;
  return { ...tables, turns };
}
