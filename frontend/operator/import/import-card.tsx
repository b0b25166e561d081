import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { FileImport } from "../../../backend/protocol/imports.ts";
import { Arriving, Badge, Button, Card, Failed, Notice, Progress, Stat, Stats } from "../kit/index.ts";
import { counted, figure } from "../wording.ts";
import { Doubts, doubtsIn } from "./doubts.tsx";
import { ReadingForm } from "./reading-form.tsx";
import { useImport, type Order } from "./use-import.ts";

const AT_A_TIME = 20;
const PLACES = { csv: "Row", "json-lines": "Line", gpx: "Line", json: "Item", geojson: "Feature" };

export function Rejections({
  run: { rejections, rejected, format },
}: {
  run: Pick<FileImport, "rejections" | "rejected" | "format">;
}) {
  const [shown, setShown] = useState(AT_A_TIME);
  return (
    <>
      <table class="rejections" aria-label="Rejected rows">
        <thead>
          <tr>
            <th scope="col">{PLACES[format]}</th>
            <th scope="col">Why it is rejected</th>
          </tr>
        </thead>
        <tbody>
          {rejections.slice(0, shown).map(({ row, id, cause }, index) => (
            <tr key={index}>
              <td>{row}</td>
              <td>
                {id && <b>{id}: </b>}
                {cause}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {rejections.length > shown && (
        <Button onClick={() => setShown(5 * shown)}>Show more of the {figure(rejected)}</Button>
      )}
    </>
  );
}

function Outcome({ run }: { run: FileImport }) {
  const { created, updated, unchanged, removed, rejected, fixes, warnings, error, dryRun, kind, stops } = run;
  return (
    <>
      {error && <Notice tone="danger">It was interrupted: {error}.</Notice>}
      <Stats>
        <Stat label={stops === undefined ? "New" : "New rounds"} value={figure(created)} testId="import-created" />
        {updated > 0 && <Stat label="Changed" value={figure(updated)} />}
        {unchanged > 0 && <Stat label="Unchanged" value={figure(unchanged)} />}
        {stops !== undefined && <Stat label="Stops" value={figure(stops)} testId="import-stops" />}
        <Stat label="Rejected" value={figure(rejected)} tone={rejected > 0 ? "danger" : undefined} />
      </Stats>
      {fixes && (
        <p class="hint">
          {figure(fixes.matched)} of {counted(fixes.total, "position")} lie on roads. Recorded traces become a data set
          for replay, apart from the live traffic.
        </p>
      )}
      {removed > 0 && (
        <Notice tone="warning">
          An earlier file of this name had {counted(removed, stops === undefined ? "trip" : "round")} that this one
          lacks, which {dryRun ? "importing it will" : "importing it did"} {kind === "trips" ? "cancel" : "delete"}.
        </Notice>
      )}
      {stops !== undefined && warnings.length > 0 && (
        <ul class="hint assumed" aria-label="How it was read">
          {warnings.map((warning) => (
            <li key={warning}>{warning}</li>
          ))}
        </ul>
      )}
      {stops === undefined &&
        warnings.map((warning) => (
          <Notice key={warning} tone="warning">
            {warning}
          </Notice>
        ))}
    </>
  );
}

interface Props {
  file: File;
  /** What to do next, once it is imported. */
  next?: ComponentChildren;
  onClose: () => void;
}

/** A file is checked first, and imported only when the operator says so. */
export function ImportCard({ file, next, onClose }: Props) {
  const [order, setOrder] = useState<Order>({ file, reading: [], dryRun: true });
  const { run, failure } = useImport(order);
  const over = run && run.status !== "running" ? run : undefined;
  const imported = !order.dryRun && over?.status === "done";
  const changes = over ? over.created + over.updated + over.removed : 0;
  const contents =
    run && (run.kind === "traces" ? "Recorded traces" : run.stops === undefined ? "Trips to book" : "Rounds to book");
  const doubts = doubtsIn(over?.rejections ?? []);
  const faults = over?.rejections.filter(({ address }) => address === undefined) ?? [];
  /** The check or import since which an address has been corrected. */
  const [outdated, setOutdated] = useState<Order>();
  const check = () => setOrder({ ...order, dryRun: true });

  return (
    <Arriving>
      <Card
        title={file.name}
        label="File"
        subtitle={contents}
        actions={
          over?.status === "done" &&
          (imported ? <Badge tone="good">Imported</Badge> : <Badge tone="accent">Checked</Badge>)
        }
        onClose={onClose}
      >
        {failure && <Failed failure={failure} />}
        {!failure && !run && <Progress label="Reading the file, and finding any addresses in it" done={0} total={0} />}
        {run && !over && <Progress label={order.dryRun ? "Checking the routes" : "Importing"} {...run.progress} />}
        {over && <Outcome run={over} />}
        {imported && next}
        {order.dryRun && <ReadingForm onCheck={(reading) => setOrder({ file, reading, dryRun: true })} />}
        {outdated === order && <Button onClick={check}>Check again, with the corrections</Button>}
        {over?.dryRun && changes === 0 && <p class="hint">Importing it would change nothing.</p>}
        {over?.dryRun && changes > 0 && (
          <Button
            kind={doubts.length > 0 ? "plain" : "primary"}
            icon="upload"
            onClick={() => setOrder({ ...order, dryRun: false })}
          >
            {over.rejected > 0 ? "Import all but the rejected" : "Import it"}
          </Button>
        )}
        {(failure ?? over?.error) && <Button onClick={() => setOrder({ ...order })}>Try again</Button>}
        {doubts.length > 0 && <Doubts doubts={doubts} onSettled={(all) => (all ? check() : setOutdated(order))} />}
        {over && faults.length > 0 && <Rejections run={{ ...over, rejections: faults }} />}
      </Card>
    </Arriving>
  );
}
