import { constants, mkdir, open } from "node:fs/promises";
import { dirname } from "node:path";
import { BYTE_ORDER_MARK, csvLine } from "../formats/exports/csv.ts";
import { cellOf, headingsOf } from "../formats/rows/writing.ts";
import type { Bookmark } from "./bookmark.ts";
import type { Message, Outlet, SinkEvent } from "./outlet.ts";

/** A link could lead out of the folder, and a pipe with no reader would block a thread. */
const APPEND =
  constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NOFOLLOW | constants.O_NONBLOCK;

interface Format {
  head: string;
  linesOf(message: Message): string[];
}

const NDJSON: Format = {
  head: "",
  linesOf: ({ events, approximate }) => events.map((event) => `${JSON.stringify({ ...event, approximate })}\n`),
};

function csvFormat(columns: readonly string[]): Format {
  function cellsOf(event: SinkEvent) {
    if (event.kind === "cti" || event.kind === "reset") return [event.kind, null, event.time, null, null];
    return [event.kind, event.id, event.start, event.end, event.kind === "retract" ? event.newEnd : null];
  }
  function valuesOf(event: SinkEvent) {
    const payload: Record<string, unknown> = event.kind === "insert" ? event.payload : {};
    return columns.map((name) => (Object.hasOwn(payload, name) ? cellOf(payload[name]) : null));
  }
  return {
    head: BYTE_ORDER_MARK + csvLine(headingsOf(["event", "event_id", "start", "end", "new_end"], columns)),
    linesOf: ({ events }) => events.map((event) => csvLine([...cellsOf(event), ...valuesOf(event)])),
  };
}

/** Opens the file anew for each message, so that moving it away starts a new one. */
export function fileOutlet(path: string, columns: readonly string[], bookmark: Bookmark): Outlet {
  const format = /\.csv$/i.test(path) ? csvFormat(columns) : NDJSON;
  async function send(message: Message): Promise<void> {
    await mkdir(dirname(path), { recursive: true });
    const file = await open(path, APPEND);
    try {
      const { size } = await file.stat();
      // A crash or a full disk may have left half a line.
      const whole = Math.min(size, bookmark.marks.writingAt ?? size);
      if (whole < size) await file.truncate(whole);
      bookmark.marks.writingAt = whole;
      await bookmark.save();
      await file.appendFile((whole === 0 ? format.head : "") + format.linesOf(message).join(""));
      await file.datasync();
      bookmark.marks.writingAt = undefined;
    } finally {
      await file.close();
    }
  }
  return { mostEvents: 10_000, quietMs: 60_000, send };
}
