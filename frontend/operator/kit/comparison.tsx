import type { ComponentChildren } from "preact";
import { signed } from "../wording.ts";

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

interface Props {
  label: string;
  columns: string[];
  /** The columns are equals, so the last is not set off as the change. */
  peers?: boolean;
  children: ComponentChildren;
}

/** A table of figures that are set against each other, usually in `Compared` rows. */
export function Comparison({ label, columns, peers, children }: Props) {
  return (
    <table class={peers ? "comparison peers" : "comparison"} aria-label={label}>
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
