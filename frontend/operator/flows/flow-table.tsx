import type { ComponentChildren } from "preact";
import type { Comparison } from "../../../backend/protocol/flows.ts";
import { Badge } from "../kit/index.ts";
import { gehTone, modelled, vph } from "./wording.ts";

export const COMPARED = ["Modelled", "Measured", "GEH"];

/** The children are its bodies. */
export function FlowTable({
  label,
  headings,
  children,
}: {
  label: string;
  headings: string[];
  children: ComponentChildren;
}) {
  return (
    <table class="flow-table" aria-label={label}>
      <thead>
        <tr>
          {headings.map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      {children}
    </table>
  );
}

/** A row under the headings `COMPARED`. The children say what it is of. */
export function FlowRow({ flow, children }: { flow: Comparison; children: ComponentChildren }) {
  return (
    <tr>
      <td>{children}</td>
      <td>{modelled(flow)}</td>
      <td>{vph(flow.measuredVph)}</td>
      <td>{flow.geh === null ? "–" : <Badge tone={gehTone(flow.geh)}>{flow.geh.toFixed(1)}</Badge>}</td>
    </tr>
  );
}
