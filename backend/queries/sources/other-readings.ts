/** The sources that incidents and notes give. */
import type { IncidentRevision, NoteRevision } from "../../traffic/log.ts";
import { ZONES, type SavedRow, type SavedSource, type SavedZone } from "../notes.ts";
import type { Names } from "./names.ts";
import type { Reading } from "./reading.ts";
import { INCIDENTS } from "./scene.ts";

export function incidents(names: Names): Reading<IncidentRevision> {
  return {
    topic: INCIDENTS,
    rows({ record: { incident, cti, position } }, next) {
      const { id, effect, description = null, segments, unmapped = [] } = incident;
      const [start, end] = [Math.max(incident.start, cti), Math.min(incident.end, next?.record.cti ?? Infinity)];
      return [...segments, ...unmapped].map((segment, index) => {
        return {
          id: `${position}.${index}`,
          start,
          end,
          payload: [id, names.idOf(segment), names.roadOf(segment), effect, description],
        };
      });
    },
  };
}

/** A zone that is drawn today can be asked about yesterday. The time before it is a row apart, which never changes. */
export const zones: Reading<NoteRevision<SavedZone>> = {
  topic: ZONES,
  rows({ record: { note, cti, position }, timeless }, next) {
    if (!note.body) return [];
    const payload = [note.body.name, note.body.geometry];
    const row = { id: `${position}`, start: cti, end: next?.record.cti ?? Infinity, payload };
    return timeless ? [{ id: `${position}-`, start: 0, end: cti, payload }, row] : [row];
  },
};

export function userSource({ kind, topic }: SavedSource): Reading<NoteRevision<SavedRow>> {
  return {
    topic,
    rows({ record: { note, knownAt, position } }, next) {
      if (!note.body) return [];
      const { values: payload, at = knownAt } = note.body;
      if (kind === "table") return [{ id: `${position}`, start: at, end: next?.record.knownAt ?? Infinity, payload }];
      // The key comes first, since `[Rows]` orders by id. No key holds a tab.
      // Two nodes may write one element at once, and then the second can come when the first is final.
      return next && next.record.cti <= at ? [] : [{ id: `${note.key}\t${position}`, start: at, end: at + 1, payload }];
    },
  };
}
