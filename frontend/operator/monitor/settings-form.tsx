import { useState } from "preact/hooks";
import type { MonitoredQuery } from "../../../backend/protocol/monitor.ts";
import type { Query, QueryEdit } from "../../../backend/protocol/queries.ts";
import { send } from "../../api/requests.ts";
import { useDesk } from "../desk.ts";
import { Button, Check, Failed, Field, Row } from "../kit/index.ts";
import { queryPath, titleOf } from "../queries/standing.ts";
import { useWrite } from "../queries/use-write.ts";
import { QosEditor, type TypedPoint } from "./qos-editor.tsx";

type Priority = MonitoredQuery["settings"]["priority"];
const PRIORITIES: Record<Priority, string> = { top: "Top", high: "High", normal: "Normal", low: "Low" };

interface Typed {
  priority: Priority;
  budgetMb: string;
  approximate: boolean;
  leastRate: string;
  /** `null` is the graph of the priority. */
  qos: TypedPoint[] | null;
}

const inPerCent = (share: number) => String(Number((share * 100).toPrecision(10)));

function editOf({ budgetMb, leastRate, qos, ...rest }: Partial<Typed>): QueryEdit {
  return {
    ...rest,
    budgetMb: budgetMb === undefined ? undefined : Number(budgetMb),
    leastRate: leastRate === undefined ? undefined : Number(leastRate) / 100,
    qos: qos && qos.map(({ latencyMs, utility }) => ({ latencyMs: Number(latencyMs), utility: Number(utility) / 100 })),
  };
}

interface Props {
  query: Query;
  /** Missing while the query is stopped, which is when its budget most needs changing. */
  settings?: MonitoredQuery["settings"];
  defaultBudgetMb: number;
}

/** Only what was touched is sent, so the rest keeps following the server's defaults and other operators' changes. */
export function SettingsForm({ query, settings, defaultBudgetMb }: Props) {
  const { toast } = useDesk();
  const [changes, setChanges] = useState<Partial<Typed>>({});
  const [saved, setSaved] = useState<{ over: Query; query: Query }>();
  const { busy, failure, write } = useWrite();
  // Until the list is fetched again, the answer to the change is the newer.
  const present = saved?.over === query ? saved.query : query;
  const graph = (present.qos ?? settings?.qos ?? [{ latencyMs: 1000, utility: 1 }]).map(({ latencyMs, utility }) => ({
    latencyMs: String(latencyMs),
    utility: inPerCent(utility),
  }));
  const typed: Typed = {
    priority: present.priority ?? "normal",
    budgetMb: String(present.budgetMb ?? defaultBudgetMb),
    approximate: present.approximate ?? false,
    leastRate: inPerCent(present.leastRate ?? settings?.leastRate ?? 0.1),
    qos: present.qos ? graph : null,
    ...changes,
  };
  const change = (more: Partial<Typed>) => setChanges({ ...changes, ...more });
  const apply = async () => {
    setSaved({ over: query, query: await send<Query>("PATCH", queryPath(query.id), editOf(changes)) });
    setChanges({});
    toast(`Changed the settings of “${titleOf(query).slice(0, 80)}”`);
  };

  return (
    <form
      class="monitor-settings"
      aria-label="Settings of the query"
      onSubmit={(event) => {
        event.preventDefault();
        write(apply);
      }}
    >
      <Row>
        <Field label="Priority">
          <select
            value={typed.priority}
            onChange={({ currentTarget }) => change({ priority: currentTarget.value as Priority })}
          >
            {Object.entries(PRIORITIES).map(([priority, name]) => (
              <option key={priority} value={priority}>
                {name}
              </option>
            ))}
          </select>
        </Field>
        <Field label="Memory budget, MB">
          <input
            type="number"
            {...{ min: 0, step: "any", required: true }}
            value={typed.budgetMb}
            onInput={({ currentTarget }) => change({ budgetMb: currentTarget.value })}
          />
        </Field>
      </Row>
      <Check
        label="Sample it rather than fall behind"
        checked={typed.approximate}
        onChange={(approximate) => change({ approximate })}
      />
      {typed.approximate && (
        <Field label="Least share of its input to keep, %">
          <input
            type="number"
            {...{ min: 0, max: 100, step: "any", required: true }}
            value={typed.leastRate}
            onInput={({ currentTarget }) => change({ leastRate: currentTarget.value })}
          />
        </Field>
      )}
      <Check
        label="Give it a QoS graph of its own"
        checked={typed.qos !== null}
        onChange={(own) => change({ qos: own ? graph : null })}
      />
      {typed.qos && <QosEditor points={typed.qos} onChange={(qos) => change({ qos })} />}
      {failure && <Failed failure={failure} />}
      {Object.keys(changes).length > 0 && (
        <Row>
          <Button kind="primary" type="submit" busy={busy}>
            Apply
          </Button>
          <Button onClick={() => setChanges({})}>Undo</Button>
        </Row>
      )}
    </form>
  );
}
