import { useState } from "preact/hooks";
import { withQuery } from "../../api/requests.ts";
import { SmallCounts } from "../access/small-counts.tsx";
import { useDesk } from "../desk.ts";
import { Button, Card, CopyField, Field, Notice } from "../kit/index.ts";
import { DownloadForm } from "./download-form.tsx";
import "./export.css";

export function ExportPanel() {
  const { at, moment, time, source, knownAt, dataset, session, openPanel } = useDesk();
  const [pasted, setPasted] = useState("");
  // Another program has no session, so where keys are needed it carries one in the path, and is given no belief.
  const base = session.local ? location.origin : `${location.origin}/k/${/flk_[\w-]+/.exec(pasted)?.[0] ?? "KEY"}`;
  const when = (ms: number) => `${time.second(ms)}, ${time.day(ms)}`;
  const follows = moment.live && knownAt === undefined && dataset === undefined;
  const tiles = (path: string) =>
    base + (follows ? path : withQuery(path, { at: Math.round(at), ...(session.local ? source : { dataset }) }));

  return (
    <div class="exports">
      {dataset !== undefined && <Notice>These come from the data set {dataset}, like the map.</Notice>}
      {knownAt !== undefined && <Notice>These give what was believed at {when(knownAt)}.</Notice>}
      <SmallCounts />
      <DownloadForm />
      <Card title="Vector tiles" subtitle={follows ? "Always the traffic of the moment" : `The traffic at ${when(at)}`}>
        {!session.local && (
          <Field
            label="A key for map tiles"
            hint={`${session.role === "admin" ? "" : "An administrator makes one. "}It takes the place of KEY below. Its tiles hide small counts${knownAt === undefined ? "" : ", and show what happened"}.`}
          >
            <input
              placeholder="flk_…"
              autocomplete="off"
              spellcheck={false}
              onInput={({ currentTarget }) => setPasted(currentTarget.value)}
            />
          </Field>
        )}
        {!session.local && session.role === "admin" && (
          <Button icon="key" onClick={() => openPanel("keys")}>
            Make one
          </Button>
        )}
        <CopyField label="TileJSON, for MapLibre" value={tiles("/v1/tiles.json")} />
        <CopyField label="Tile address, for QGIS" value={tiles("/v1/tiles/{z}/{x}/{y}.mvt")} />
        <p class="hint">
          The layer <code>roads</code> has each segment's <code>count</code>, <code>load</code>, <code>kmh</code> and{" "}
          <code>delayS</code>.
        </p>
      </Card>
    </div>
  );
}
