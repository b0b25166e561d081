import type { Column } from "../../../backend/protocol/catalog.ts";
import type { LocalTime } from "../local-time.ts";
import { isShape, writeCell } from "../queries/cells.ts";
import { duration } from "../wording.ts";
import type { Spell } from "./spells.ts";

/** Anything shorter is an element of a stream, or as good as one. */
const LEAST_LASTING_MS = 500;

export function whenOf({ start, end }: Spell, now: number): string {
  const lasting =
    end === Infinity
      ? ", with no end in sight"
      : end - start < LEAST_LASTING_MS
        ? ""
        : `, for ${duration(end - start)}`;
  if (start > now) return `in ${duration(start - now)}${lasting}`;
  if (end <= now) return `${duration(now - start)} ago${lasting}`;
  return end === Infinity ? `now${lasting}` : `now, for another ${duration(end - now)}`;
}

export function whatOf({ values, start }: Spell, columns: Column[], time: LocalTime): string {
  const write = (column: Column) => {
    const cell = writeCell(values[column.name], column, start, time);
    return column.type === "text" ? cell : `${column.name} ${cell}`;
  };
  return columns
    .filter((column) => !isShape(column) && values[column.name] !== null)
    .map(write)
    .filter(Boolean)
    .join(" · ");
}
