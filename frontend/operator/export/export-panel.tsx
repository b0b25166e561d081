import { withQuery } from "../../api/requests.ts";
import { useDesk } from "../desk.ts";
import { Card, Notice } from "../kit/index.ts";
import { CopyField } from "./copy-field.tsx";
import { DownloadForm } from "./download-form.tsx";
import "./export.css";

export function ExportPanel() {
  const { at, moment, time, source, knownAt, dataset } = useDesk();
  const when = (ms: number) => `${time.second(ms)}, ${time.day(ms)}`;
  const follows = moment.live && knownAt === undefined && dataset === undefined;
  const tiles = (path: string) =>
    location.origin + (follows ? path : withQuery(path, { at: Math.round(at), ...source }));

  return (
    <div class="exports">
      {dataset !== undefined && <Notice>These come from the data set {dataset}, like the map.</Notice>}
      {knownAt !== undefined && <Notice>These give what was believed at {when(knownAt)}.</Notice>}
      <DownloadForm />
      <Card title="Vector tiles" subtitle={follows ? "Always the traffic of the moment" : `The traffic at ${when(at)}`}>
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
