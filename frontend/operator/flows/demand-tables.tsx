/** What has been imported of the demand, to look through. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { DemandZones, Matrix, Profile } from "../../../backend/protocol/demand.ts";
import { withQuery } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { Answered, Button } from "../kit/index.ts";
import { figure } from "../wording.ts";
import { FlowTable } from "./flow-table.tsx";

const AT_A_TIME = 15;
const MOST_CELLS = 10_000;

interface ListingProps {
  label: string;
  headings: string[];
  total: number;
  rows: string[][];
  onMore: () => void;
}

function Listing({ label, headings, total, rows, onMore }: ListingProps) {
  return (
    <>
      <FlowTable {...{ label, headings }}>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </FlowTable>
      {Math.min(total, MOST_CELLS) > rows.length && <Button onClick={onMore}>Show more of the {figure(total)}</Button>}
    </>
  );
}

function useShown(): [number, () => void] {
  const [shown, setShown] = useState(AT_A_TIME);
  return [shown, () => setShown(Math.min(MOST_CELLS, 5 * shown))];
}

/** Its content is made only while it is open. */
export function Folded({ summary, children }: { summary: string; children: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="flow-details" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}

export function ZoneTable({ zones }: DemandZones) {
  const [shown, onMore] = useShown();
  const rows = zones
    .slice(0, shown)
    .map(({ id, name, leaving, arriving }) => [name ? `${id} · ${name}` : id, figure(leaving), figure(arriving)]);
  return (
    <Listing label="Zones" headings={["Zone", "Leaving", "Arriving"]} total={zones.length} {...{ rows, onMore }} />
  );
}

export function MatrixTable({ zones, version }: DemandZones & { version: string }) {
  const [limit, onMore] = useShown();
  const names = new Map(zones.map(({ id, name }) => [id, name]));
  const nameOf = (id: string) => names.get(id) ?? id;
  return (
    <Answered fetched={useAnswer<Matrix>(withQuery("/v1/demand/matrix", { limit }), { version })}>
      {({ cells, total }) => {
        const rows = cells.map(({ from, to, profile, vehicles }) => [
          `${nameOf(from)} → ${nameOf(to)}${profile ? ` (${profile})` : ""}`,
          figure(vehicles),
        ]);
        return <Listing label="Cells" headings={["From and to", "Vehicles"]} {...{ total, rows, onMore }} />;
      }}
    </Answered>
  );
}

const clockOf = (minutes: number) =>
  [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
const DAY_SETS: Record<string, string | undefined> = {
  "mon, tue, wed, thu, fri, sat, sun": "every day",
  "mon, tue, wed, thu, fri": "weekdays",
  "sat, sun": "weekends",
};

export function ProfileTable({ version }: { version: string }) {
  const [shown, onMore] = useShown();
  return (
    <Answered fetched={useAnswer<Profile>("/v1/demand/profile", { version })}>
      {({ periods }) => {
        const several = periods.some(({ profile }) => profile !== periods[0].profile);
        const rows = periods
          .slice(0, shown)
          .map(({ profile, days, fromMin, toMin, share }) => [
            `${several ? `${profile}: ` : ""}${clockOf(fromMin)}–${clockOf(toMin)}, ${DAY_SETS[days.join(", ")] ?? days.join(", ")}`,
            `${(100 * share).toFixed(1)} %`,
          ]);
        return <Listing label="Periods" headings={["Period", "Share"]} total={periods.length} {...{ rows, onMore }} />;
      }}
    </Answered>
  );
}
