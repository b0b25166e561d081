import { useMemo, useState } from "preact/hooks";
import type { Monitor } from "../../../backend/protocol/monitor.ts";
import type { Query } from "../../../backend/protocol/queries.ts";
import { explain, send } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useDesk, useUrlState } from "../desk.ts";
import { Answered, Button, Card, Empty, Notice } from "../kit/index.ts";
import { titleOf, useStanding } from "../queries/standing.ts";
import { changeAddress } from "../shell/address.ts";
import { counted, figure, plain } from "../wording.ts";
import { diagramOf, type Stack } from "./diagram.ts";
import { Graphs } from "./graphs.tsx";
import { BoxFacts, QueryCard, QueryList, type Entry } from "./inspector.tsx";
import { bytes, useSamples, WHOLE } from "./measures.ts";
import "./monitor.css";
import { PlanView } from "./plan-view.tsx";

type Scheduler = Monitor["policy"];
const SCHEDULERS: Record<Scheduler, string> = {
  qos: "QoS",
  "round-robin": "Round-robin",
  fifo: "First in, first out",
  "min-cost": "Minimum cost",
  "min-latency": "Minimum latency",
  "min-memory": "Minimum memory (Chain)",
};

/** Describing a large plan is work for the runtime too, so it is asked for less often. */
const periodMs = (boxes: number) => (boxes > 500 ? 3000 : 1000);

/** Those that have stopped come first, and then the heaviest. A load under a hundredth would only shuffle them. */
function entriesOf(monitor: Monitor, standing: Query[]): Entry[] {
  const entries = new Map<string, Entry>(
    standing.map((one) => [one.id, { id: one.id, name: titleOf(one), standing: one }]),
  );
  for (const running of monitor.queries) {
    entries.set(running.id, {
      id: running.id,
      name: `Unsaved query ${running.id.split("\t").at(-1)}`,
      ...entries.get(running.id),
      running,
    });
  }
  const weight = ({ running }: Entry) => (running ? Math.floor(running.load * 100) : 1000);
  return [...entries.values()].sort((a, b) => weight(b) - weight(a));
}

function SchedulerChoice({ policy, onChanged }: { policy: Scheduler; onChanged: () => void }) {
  const { toast } = useDesk();
  const [chosen, choose] = useState<{ scheduler: Scheduler; over: Scheduler }>();
  if (chosen && chosen.over !== policy) choose(undefined);
  const change = (scheduler: Scheduler) => {
    choose({ scheduler, over: policy });
    send("PUT", "/v1/query-monitor/settings", { scheduler }).then(onChanged, (error) => {
      choose(undefined);
      toast(`The scheduler was not changed. ${explain(error).detail}`, "danger");
    });
  };
  return (
    <label>
      <span class="hint">Scheduler</span>
      <select
        value={chosen?.scheduler ?? policy}
        onChange={({ currentTarget }) => change(currentTarget.value as Scheduler)}
      >
        {Object.entries(SCHEDULERS).map(([scheduler, name]) => (
          <option key={scheduler} value={scheduler}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

function Running({ monitor, onChanged }: { monitor: Monitor; onChanged: () => void }) {
  const { openPanel } = useDesk();
  const standing = useStanding().answer;
  const samples = useSamples(monitor);
  const [[boxId], [queryId]] = [useUrlState("monitor.box"), useUrlState("monitor.query")];
  const [sought, seek] = useState("");
  const [within, setWithin] = useState<Set<string>>();
  const entries = useMemo(() => entriesOf(monitor, standing?.queries ?? []), [monitor, standing]);
  const found = useMemo(() => {
    const words = plain(sought.trim());
    const fits = ({ id, name, standing }: Entry) =>
      !words || plain(`${id} ${name} ${standing?.cql ?? ""}`).includes(words);
    return entries.filter((entry) => (!within || within.has(entry.id)) && fits(entry));
  }, [entries, sought, within]);
  const [box, entry] = [monitor.boxes.find(({ id }) => id === boxId), entries.find(({ id }) => id === queryId)];
  const diagram = useMemo(() => {
    const whole = diagramOf(
      monitor,
      found.map(({ id }) => id),
    );
    const hidesSome = whole.leftOut > 0 || whole.stacks.some(({ boxes }) => boxes.length > 1);
    return entry?.running && hidesSome ? diagramOf(monitor, [entry.id]) : whole;
  }, [monitor, found, entry]);

  const choose = (query?: string, box?: string) => changeAddress({ "monitor.query": query, "monitor.box": box });
  const chooseStack = ({ boxes: [first, ...others], queries }: Stack) => {
    if (others.length > 0) setWithin(queries);
    if (others.length > 0) choose();
    else if (first.kind === "output") choose(first.queries[0]);
    else choose(entry && queries.has(entry.id) ? entry.id : undefined, first.id);
  };
  const served = new Set(box?.queries);
  const shared = monitor.boxes.filter(({ queries }) => queries.length > 1).length;
  const write = <Button onClick={() => openPanel("queries")}>Open the query console</Button>;

  return (
    <div class="monitor">
      <div class="monitor-plan">
        <div class="monitor-bar">
          <input
            type="search"
            aria-label="Find queries"
            placeholder="Find queries"
            onInput={({ currentTarget }) => {
              seek(currentTarget.value);
              choose();
            }}
          />
          {within && (
            <Button icon="close" onClick={() => setWithin(undefined)}>
              Only {counted(within.size, "query", "queries")}
            </Button>
          )}
          <p class="hint">
            {counted(monitor.queries.length, "query", "queries")} in {counted(monitor.boxes.length, "box", "boxes")},{" "}
            {figure(shared)} shared
            {diagram.leftOut > 0 && `; the lightest ${figure(diagram.leftOut)} are not drawn`}
          </p>
          <SchedulerChoice policy={monitor.policy} onChanged={onChanged} />
        </div>
        {diagram.stacks.length > 0 ? (
          <PlanView
            diagram={diagram}
            chosenBox={box?.id}
            chosenQuery={entry?.id}
            nameOf={(query) => entries.find(({ id }) => id === query)?.name ?? query}
            onChoose={chooseStack}
          />
        ) : monitor.queries.length > 0 ? (
          <Empty icon="search" title="No running query matches" />
        ) : (
          <Empty icon="boxes" title="No query is running" action={write}>
            Standing queries are merged into one plan, which shows here as boxes and arrows.
          </Empty>
        )}
      </div>
      <div class="monitor-inspector" key={`${box?.id} ${entry?.id}`} tabIndex={0} role="group" aria-label="Figures">
        {box ? (
          <Card
            title={box.label}
            label="Box"
            subtitle={`${box.kind} · serves ${counted(served.size, "query", "queries")}`}
            onClose={() => choose(entry?.id)}
          >
            <BoxFacts box={box} samples={samples.get(`box ${box.id}`) ?? []} />
            <QueryList entries={entries.filter(({ id }) => served.has(id))} onChoose={choose} />
          </Card>
        ) : entry ? (
          <QueryCard
            entry={entry}
            samples={samples.get(`query ${entry.id}`) ?? []}
            budgets={monitor.budgets}
            onClose={() => choose()}
          />
        ) : (
          <Card
            title="All queries"
            subtitle={`They may take ${bytes(monitor.budgets.memoryMb * 2 ** 20)}${monitor.diskBytes > 0 ? `, and have ${bytes(monitor.diskBytes)} on disk` : ""}`}
          >
            {monitor.diskTrouble && (
              <Notice tone="danger">Queues cannot be written to disk. {monitor.diskTrouble}</Notice>
            )}
            <Graphs samples={samples.get(WHOLE) ?? []} />
            <QueryList entries={found} onChoose={choose} />
          </Card>
        )}
      </div>
    </div>
  );
}

export function MonitorPanel() {
  const [everyMs, setEveryMs] = useState(periodMs(0));
  const [writes, setWrites] = useState(0);
  const fetched = useAnswer<Monitor>("/v1/query-monitor", { everyMs, version: writes });
  const fitting = periodMs(fetched.answer?.boxes.length ?? 0);
  if (fitting !== everyMs) setEveryMs(fitting);
  return (
    <Answered fetched={fetched}>
      {(monitor) => <Running monitor={monitor} onChanged={() => setWrites(writes + 1)} />}
    </Answered>
  );
}
