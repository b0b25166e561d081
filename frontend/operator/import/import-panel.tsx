import { CROWD_PREFIX } from "../../../backend/protocol/crowd-prefix.ts";
import type { Dataset, FileImportSummary } from "../../../backend/protocol/imports.ts";
import { request } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useDesk } from "../desk.ts";
import { Answered, Button, Card, Empty, Failed, GuardedButton, Icon, List, ListRow } from "../kit/index.ts";
import { momentOf } from "../local-time.ts";
import { counted, figure } from "../wording.ts";
import { useDroppedFile } from "./drop-zone.tsx";
import { ImportFile, useChosenFile } from "./import-file.tsx";
import { useAction } from "../use-action.ts";
import "./import.css";
import { importPath } from "./use-import.ts";

function Imported({ summary, stored }: { summary: FileImportSummary; stored?: Dataset }) {
  const { dataset, setDataset, setAt, clock, time, toast, operates } = useDesk();
  const { busy, failure, run } = useAction();
  const { id, kind, status, progress } = summary;
  // A fleet's imports are named after it, which tells only an operator anything.
  const name = operates ? id : id.replace(/^fleet:[^:]*:/, "");
  const noun = summary.stops === undefined ? "trip" : "round";
  const when = (at: string) => momentOf(at, clock.now, time);
  const replaying = dataset === id;
  function replay(shown?: Dataset) {
    setDataset(shown?.id);
    setAt(shown && Date.parse(shown.from));
  }
  async function undo() {
    if (replaying) replay(undefined);
    const { removed } = await request<FileImportSummary>(importPath(id), { method: "DELETE", signal: null });
    toast(`${name}: ${counted(removed, noun)} ${kind === "trips" ? "cancelled" : "deleted"}.`);
  }
  function state(): string {
    if (status === "running") return `Importing ${figure(progress.done)} of ${figure(progress.total)}…`;
    if (status === "interrupted") return `Interrupted: ${summary.error}`;
    if (stored) return `${counted(stored.trips, "recorded trip")}, ${when(stored.from)} to ${when(stored.to)}`;
    return `${counted(summary.created + summary.updated + summary.unchanged, noun)}, imported ${when(summary.startedAt)}`;
  }

  return (
    <ListRow
      lead={<Icon name={kind === "trips" ? "route" : "history"} />}
      title={name}
      detail={failure ? <Failed failure={failure} /> : state()}
      actions={
        <>
          {stored && (
            <Button kind={replaying ? "plain" : "primary"} onClick={() => replay(replaying ? undefined : stored)}>
              {replaying ? "Back to live" : "Replay"}
            </Button>
          )}
          <GuardedButton
            label={kind === "trips" ? "Undo" : "Delete"}
            sure={kind === "trips" ? `Yes, cancel its ${noun}s` : "Yes, delete"}
            busy={Boolean(busy)}
            onClick={() => run("undo", undo)}
          />
        </>
      }
    />
  );
}

export function ImportedFiles({ datasets }: { datasets?: Dataset[] }) {
  const { version } = useDesk();
  const fetched = useAnswer<{ imports: FileImportSummary[] }>("/v1/imports", { version, everyMs: 3000 });
  const isFile = ({ id, status }: FileImportSummary) => status !== "undone" && !id.startsWith(CROWD_PREFIX);
  return (
    <Card title="Imported files">
      <Answered fetched={fetched}>
        {({ imports }) =>
          imports.some(isFile) ? (
            <List label="Imported files">
              {imports.filter(isFile).map((summary) => (
                <Imported key={summary.id} summary={summary} stored={datasets?.find(({ id }) => id === summary.id)} />
              ))}
            </List>
          ) : (
            <p class="hint">None yet. Each one is listed here, where it can be undone{datasets && " or replayed"}.</p>
          )
        }
      </Answered>
    </Card>
  );
}

export function ImportPanel() {
  const { version } = useDesk();
  const chosen = useChosenFile();
  useDroppedFile(chosen.choose);
  const datasets = useAnswer<{ datasets: Dataset[] }>("/v1/datasets", { version, everyMs: 3000 }).answer?.datasets;

  return (
    <div class="imports">
      <ImportFile chosen={chosen}>
        <Empty icon="upload" title="Drop a file anywhere on the page">
          Trips to book, as CSV, JSON Lines or GeoJSON, or recorded traces to replay, as GPX or CSV. A CSV needs a start
          and a destination, such as <code>start_lat, start_lon, end_lat, end_lon</code>. For rounds, give a row for
          each stop: <code>vehicle, name, address, dwell, window</code>.
        </Empty>
      </ImportFile>
      <ImportedFiles datasets={datasets} />
    </div>
  );
}
