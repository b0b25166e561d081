import { useState } from "preact/hooks";
import { download, withQuery } from "../../api/requests.ts";
import { useAction } from "../use-action.ts";
import { useDesk, useUrlState } from "../desk.ts";
import { Button, Card, CopyField, Failed, Field, Row, Switch, TimeField } from "../kit/index.ts";
import { duration, HOUR_MS, MINUTE_MS } from "../wording.ts";

const FILES = {
  csv: {
    name: "Counts and speeds: CSV",
    path: "segments.csv",
    hint: "A row for each segment and interval, for a spreadsheet.",
  },
  "csv-comma": {
    name: "Counts and speeds: CSV with decimal commas",
    path: "segments.csv",
    hint: "With semicolons between cells, as Excel expects in much of Europe.",
  },
  geojson: {
    name: "Counts and speeds: GeoJSON",
    path: "segments.geojson",
    hint: "A line for each segment and interval, for QGIS or any other GIS.",
  },
  trips: { name: "Trips for kepler.gl", path: "trips.geojson", hint: "Drop the file on kepler.gl to play the trips." },
};
const RANGES = { before: "Hour before", after: "Hour after", day: "That day", other: "Other" };
const INTERVALS_S = [60, 300, 900, 3600];
const ROUND_MS = 5 * MINUTE_MS;

export function DownloadForm() {
  const { at, moment, time, summary, source, selection, bbox, toast, session, operates } = useDesk();
  const { busy, failure, run } = useAction();
  const [chosen, choose] = useUrlState("export-file");
  const offered = Object.entries(FILES).filter(([key]) => operates || key !== "trips");
  const kind = offered.some(([key]) => key === chosen) ? (chosen as keyof typeof FILES) : "csv";
  const [range, setRange] = useState<keyof typeof RANGES>(source.dataset ? "day" : "before");
  const [typed, setTyped] = useState<{ from?: number; to?: number }>({});
  const [intervalS, setIntervalS] = useState(300);
  const [area, setArea] = useState("map");

  const round = Math.floor(at / ROUND_MS) * ROUND_MS;
  const midnightOf = (instant: number) => time.read(`${time.field(instant).slice(0, 10)}T00:00`) ?? instant;
  const { from, to } = {
    before: { from: round - HOUR_MS, to: round },
    after: { from: round, to: round + HOUR_MS },
    // A day has up to 25 hours.
    day: { from: midnightOf(at), to: midnightOf(midnightOf(at) + 26 * HOUR_MS) },
    other: typed,
  }[range];
  const type = (changes: typeof typed) => {
    setTyped({ from, to, ...changes });
    setRange("other");
  };
  const backwards = from !== undefined && to !== undefined && to <= from;
  const ready = from !== undefined && to !== undefined && !backwards;
  const { road, segment } = selection;
  const selected = road ?? (segment && "The selected segment");
  const written = (ms?: number) => (ms === undefined ? undefined : new Date(ms).toISOString());
  const path = withQuery(`/v1/exports/${FILES[kind].path}`, {
    from: written(from),
    to: written(to),
    intervalS: kind === "trips" ? undefined : intervalS,
    decimal: kind === "csv-comma" ? "comma" : undefined,
    ...(area === "view" && { bbox: bbox?.map((degrees) => degrees.toFixed(5)).join() }),
    ...(area === "selected" && { road, segment }),
    ...source,
  });
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    run("download", () => download(path).then(() => toast("The download has begun.")));
  };

  return (
    <form onSubmit={submit}>
      <Card title="Download">
        <Field label="File" hint={FILES[kind].hint}>
          <select value={kind} onChange={({ currentTarget }) => choose(currentTarget.value, { step: false })}>
            {offered.map(([key, { name }]) => (
              <option key={key} value={key}>
                {name}
              </option>
            ))}
          </select>
        </Field>
        <Switch
          label="Range"
          options={moment.live ? { ...RANGES, before: "Last hour", after: "Next hour", day: "Today" } : RANGES}
          value={range}
          onChange={(key) => (key === "other" ? type({}) : setRange(key))}
        />
        <div class="period">
          <TimeField label="From" hint={summary.timeZone} value={from} onChange={(ms) => type({ from: ms })} />
          <TimeField
            label="To"
            error={backwards ? "Must be after From" : undefined}
            value={to}
            onChange={(ms) => type({ to: ms })}
          />
        </div>
        <Row>
          <Field label="Area">
            <select
              value={area === "selected" && !selected ? "map" : area}
              onChange={({ currentTarget }) => setArea(currentTarget.value)}
            >
              <option value="map">The whole map</option>
              <option value="view">What is in view</option>
              {selected && <option value="selected">{selected}</option>}
            </select>
          </Field>
          {kind !== "trips" && (
            <Field label="Interval">
              <select value={intervalS} onChange={({ currentTarget }) => setIntervalS(Number(currentTarget.value))}>
                {INTERVALS_S.map((s) => (
                  <option key={s} value={s}>
                    {duration(1000 * s)}
                  </option>
                ))}
              </select>
            </Field>
          )}
        </Row>
        {failure && <Failed failure={failure} />}
        <Button type="submit" kind="primary" icon="download" busy={Boolean(busy)} disabled={!ready}>
          Download
        </Button>
        {ready && <CopyField label="Its address, for a script" value={location.origin + path} />}
        {ready && !session.local && (
          <p class="hint">
            A script sends its key as <code>Authorization: Bearer KEY</code>.
          </p>
        )}
      </Card>
    </form>
  );
}
