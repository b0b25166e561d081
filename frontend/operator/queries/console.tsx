import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Catalog, Zone } from "../../../backend/protocol/catalog.ts";
import { useDesk, useUrlState } from "../desk.ts";
import { Answered, Button, Empty, Tabs } from "../kit/index.ts";
import { draft, showQuery, useShownQuery, type View } from "./console-address.ts";
import { Editor, type EditorHandle } from "./editor/editor.tsx";
import { SaveForm } from "./editor/save-form.tsx";
import { ExampleList } from "./library/example-list.tsx";
import type { Example } from "./library/examples.ts";
import { Saved } from "./library/saved.tsx";
import { Schema } from "./library/schema.tsx";
import { useZonesOnMap, Zones } from "./library/zones.tsx";
import "./queries.css";
import { textOf, type Fault } from "./query-text.ts";
import { Results } from "./results/results.tsx";
import { useLiveQuery } from "./results/use-live-query.ts";
import { titleOf, useSaved, useStanding } from "./standing.ts";

const TABS = { results: "Results", examples: "Examples", schema: "Schema", saved: "Saved", zones: "Zones" };
type Tab = keyof typeof TABS;

function FaultNote({ fault: { message, line, column, suggestion }, onShow }: { fault: Fault; onShow: () => void }) {
  return (
    <p class="notice tone-danger query-fault" role="alert">
      {line !== undefined && (
        <button type="button" onClick={onShow}>
          Line {line}, column {column}
        </button>
      )}{" "}
      {message.replace(/\.?$/, ".")} {suggestion && <b>{suggestion}</b>}
    </p>
  );
}

export function QueryConsole() {
  const { network } = useDesk();
  const shown = useShownQuery();
  const { text } = draft.use();
  const [chosenTab = "", setTab] = useUrlState("queries.tab");
  const tab = Object.hasOwn(TABS, chosenTab) ? (chosenTab as Tab) : shown.text ? "results" : "examples";
  const [runs, setRuns] = useState(0);
  const [saving, setSaving] = useState(false);
  const [example, setExample] = useState<Example>();
  const editor = useRef<EditorHandle>(null);
  const catalog = useSaved<Catalog>("/v1/catalog");
  const zoneList = useSaved<{ zones: Zone[] }>("/v1/zones");
  // Each poll gives new objects, and only a change should redraw the map.
  const zones = useMemo(() => zoneList.answer?.zones ?? [], [JSON.stringify(zoneList.answer)]);
  const names = useMemo(() => [...zones.map(({ name }) => name), ...network.roads.keys()], [zones]);
  const list = useStanding();
  const standing = list.answer?.queries.find((query) => query.id === shown.id && textOf(query) === shown.text);
  // A link to a standing query must not start a second one while the list is on its way.
  const waits = shown.id !== undefined && !list.answer && !list.failure;
  const live = useLiveQuery(waits ? undefined : shown.text, standing?.id, runs);
  const fault = draft.get().editedFrom === shown.text && text === shown.text ? live.fault : undefined;
  useZonesOnMap(zones);

  // A link, or the back button, has brought another query.
  useLayoutEffect(() => {
    if (shown.text && shown.text !== draft.get().editedFrom) draft.set({ text: shown.text, editedFrom: shown.text });
  }, [shown.text]);

  const run = (written: string, view: View | undefined = shown.view === "plan" ? "table" : undefined) => {
    if (written.trim() === "") return;
    const same = written === shown.text;
    showQuery(written, { view, standing: same ? shown.id : undefined });
    if (same && view !== "plan") setRuns(runs + 1);
  };
  const stopSaving = () => {
    setSaving(false);
    setTimeout(() => document.getElementById("query-save")?.focus());
  };
  const blank = text.trim() === "";

  return (
    <div class="query-console">
      <div class="query-writing">
        <div class="query-bar">
          <Button kind="primary" icon="play" title="Ctrl+Enter" disabled={blank} onClick={() => run(text)}>
            Run
          </Button>
          <Button disabled={blank} onClick={() => run(text, "plan")}>
            Explain
          </Button>
          <Button id="query-save" disabled={blank} aria-expanded={saving} onClick={() => setSaving(!saving)}>
            Save as…
          </Button>
          <span class="hint">
            {text !== shown.text || blank ? "Ctrl+Enter runs" : standing ? titleOf(standing) : ""}
            {text === shown.text && !shown.inAddress && "Too long for a link"}
          </span>
        </div>
        <Editor
          {...{ text, fault }}
          handle={editor}
          vocabulary={{ catalog: catalog.answer, names }}
          onChange={(written) => draft.set({ ...draft.get(), text: written })}
          onRun={run}
        />
        {fault && <FaultNote fault={fault} onShow={() => editor.current?.goToFault()} />}
        {saving && (
          <SaveForm
            text={text}
            proposed={
              example?.text === text ? { name: example.title, kind: example.alert ? "alert" : "query" } : undefined
            }
            onClose={stopSaving}
          />
        )}
      </div>
      <div class="query-reading">
        <Tabs label="Results and library" options={TABS} value={tab} onChange={(key) => setTab(key, { step: false })}>
          {tab === "results" &&
            (shown.text ? (
              <Results
                key={`${shown.text} ${runs}`}
                text={shown.text}
                view={shown.view}
                {...{ live, standing, zones }}
              />
            ) : (
              <Empty
                icon="code"
                title="Ask about past, present or future"
                action={<Button onClick={() => setTab("examples")}>See the examples</Button>}
              >
                The answer follows the time control, and is corrected as drivers change their plans.
              </Empty>
            ))}
          {tab === "examples" && (
            <ExampleList
              zones={zones}
              onChoose={(chosen) => {
                setExample(chosen);
                run(chosen.text, chosen.view ?? "table");
              }}
            />
          )}
          {tab === "schema" && (
            <Answered fetched={catalog}>
              {(answer) => <Schema catalog={answer} onInsert={(word) => editor.current?.insert(word)} />}
            </Answered>
          )}
          {tab === "saved" && <Saved openId={shown.id} />}
          {tab === "zones" && <Answered fetched={zoneList}>{() => <Zones zones={zones} />}</Answered>}
        </Tabs>
      </div>
    </div>
  );
}
