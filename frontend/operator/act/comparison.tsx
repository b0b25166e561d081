import type { ComponentChildren } from "preact";
import { signed } from "./wording.ts";

interface ComparedProps {
  pair: { before: number; after: number };
  write: (value: number) => string;
  /** Default: `write`. */
  writeChange?: (size: number) => string;
  /** More is neither better nor worse. */
  neutral?: boolean;
  /** A line of its own, under the figures. */
  note?: string | null;
  children: ComponentChildren;
}

export function Compared({
  pair: { before, after },
  write,
  writeChange = write,
  neutral,
  note,
  children,
}: ComparedProps) {
  return (
    <>
      <tr class={note ? "noted" : undefined}>
        <th scope="row">{children}</th>
        <td>{write(before)}</td>
        <td>{write(after)}</td>
        <td class={neutral || after === before ? "tone-neutral" : after > before ? "tone-warning" : "tone-accent"}>
          {signed(after - before, writeChange)}
        </td>
      </tr>
      {note && (
        <tr class="note">
          <td colSpan={4}>{note}</td>
        </tr>
      )}
    </>
  );
}

/** A table of `Compared` rows. */
export function Comparison({
  label,
  columns,
  children,
}: {
  label: string;
  columns: string[];
  children: ComponentChildren;
}) {
  return (
    <table class="comparison" aria-label={label}>
      <thead>
        <tr>
          {columns.map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
