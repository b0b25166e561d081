import type { Monitor, MonitoredBox, MonitoredQuery } from "../../../backend/protocol/monitor.ts";
import type { Query } from "../../../backend/protocol/queries.ts";
import { Badge, Button, Card, Failed, IconButton, List, ListRow, Notice } from "../kit/index.ts";
import { showStanding } from "../queries/console-address.ts";
import { hasStopped, resume } from "../queries/standing.ts";
import { useWrite } from "../queries/use-write.ts";
import { counted, figure } from "../wording.ts";
import { Graphs } from "./graphs.tsx";
import { bytes, latency, percent, type Sample } from "./measures.ts";
import { SettingsForm } from "./settings-form.tsx";

const MOST_LISTED = 30;

/** A query as the runtime knows it, as the service does, or both: one has no name, and one that stopped no figures. */
export interface Entry {
  id: string;
  name: string;
  running?: MonitoredQuery;
  standing?: Query;
}

export function QueryList({ entries, onChoose }: { entries: Entry[]; onChoose: (id: string) => void }) {
  return (
    <>
      <List label="Queries, the heaviest first">
        {entries.slice(0, MOST_LISTED).map(({ id, name, running, standing }) => (
          <ListRow
            key={id}
            title={name}
            detail={
              running &&
              `${running.settings.priority} · ${percent(running.load)} of a core · ${bytes(running.memoryBytes)} · ${latency(running.latencyMs)}`
            }
            value={
              running ? (
                running.approximate && <Badge tone="warning">approximate</Badge>
              ) : (
                <Badge tone={standing && hasStopped(standing) ? "danger" : "neutral"}>{standing?.status}</Badge>
              )
            }
            onClick={() => onChoose(id)}
          />
        ))}
      </List>
      {entries.length > MOST_LISTED && <p class="hint">And {counted(entries.length - MOST_LISTED, "lighter one")}.</p>}
    </>
  );
}

export function BoxFacts({ box, samples }: { box: MonitoredBox; samples: Sample[] }) {
  const { detail, size, rowsIn, rowsOut, costUs, spilled, rate } = box;
  return (
    <>
      <Graphs samples={samples} />
      {detail && <Notice tone="neutral">{detail}</Notice>}
      <p class="hint">
        {counted(rowsIn, "row")} in and {figure(rowsOut)} out, at {costUs.toFixed(1)} µs each. It keeps {figure(size)}.
        {spilled > 0 && ` ${figure(spilled)} wait on disk.`}
        {rate < 1 && ` It reads ${percent(rate)} of its input.`}
      </p>
    </>
  );
}

interface Props {
  entry: Entry;
  samples: Sample[];
  budgets: Monitor["budgets"];
  onClose: () => void;
}

export function QueryCard({ entry: { id, name, running, standing }, samples, budgets, onClose }: Props) {
  const { busy, failure, write } = useWrite();
  return (
    <Card
      title={name}
      label="Query"
      subtitle={
        running
          ? `${running.state} · ${percent(running.load)} of a core · ${latency(running.lagMs)} behind`
          : standing?.status
      }
      actions={
        standing && <IconButton icon="code" label="Open it in the console" onClick={() => showStanding(standing)} />
      }
      onClose={onClose}
    >
      {standing && hasStopped(standing) && (
        <>
          <Notice tone="danger">{standing.message}</Notice>
          <Button busy={busy} onClick={() => write(() => resume(id))}>
            Resume
          </Button>
        </>
      )}
      {failure && <Failed failure={failure} />}
      {running?.approximate && (
        <Notice tone="warning">
          Its results are approximate.
          {running.rate < 1 && ` It is given ${percent(running.rate)} of its input.`}
          {running.violations > 0 && ` A constraint was broken ${counted(running.violations, "time")}.`}
        </Notice>
      )}
      {running && <Graphs samples={samples} />}
      {standing ? (
        <SettingsForm key={id} query={standing} settings={running?.settings} defaultBudgetMb={budgets.queryMb} />
      ) : (
        <p class="hint">It lasts only as long as its reader. Save it as a standing query to change its settings.</p>
      )}
    </Card>
  );
}
