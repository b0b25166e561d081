import { useState } from "preact/hooks";
import type { SegmentFlow as Flow, SegmentFlows } from "../../../backend/protocol/flows.ts";
import { download, withQuery } from "../../api/requests.ts";
import { useAction } from "../use-action.ts";
import { useDesk } from "../desk.ts";
import { Answered, Arriving, Button, Card, Empty, Failed, Field, Row, Stat, Stats, Switch } from "../kit/index.ts";
import type { Figures } from "../use-figures.ts";
import { bound, figure, percent, roadTitle } from "../wording.ts";
import { COMPARED, FlowRow, FlowTable } from "./flow-table.tsx";
import { LENGTHS, usePeriod, type Period } from "./period.ts";
import { SegmentFlow } from "./segment-flow.tsx";

const AT_A_TIME = 12;
const FORMATS = { csv: "CSV", comma: "CSV with decimal commas", geojson: "GeoJSON" };

function Agreement({ label, compared, good }: SegmentFlows["checked"] & { label: string }) {
  if (compared === 0) return null;
  const tone = good >= 0.85 * compared ? "good" : "warning";
  return <Stat label={label} value={`${figure(good)} of ${figure(compared)}`} note="GEH under 5" tone={tone} />;
}

function Counted({ flows }: { flows: Flow[] }) {
  const { network, select, focus } = useDesk();
  const [shown, setShown] = useState(AT_A_TIME);
  const open = (segment: string) => {
    select({ segment });
    focus(network.boxOfIds([segment]));
  };
  return (
    <Card title="Modelled beside measured" subtitle="Vehicles an hour, the worst match first">
      <FlowTable label="Counted roads" headings={["Road", ...COMPARED]}>
        <tbody>
          {flows.slice(0, shown).map((flow) => {
            const index = network.indexOf(flow.segment) ?? 0;
            return (
              <FlowRow key={flow.segment} flow={flow}>
                <button type="button" onClick={() => open(flow.segment)}>
                  {roadTitle(network.names[index])} <small>{bound(network.headingOf(index))}</small>
                </button>
              </FlowRow>
            );
          })}
        </tbody>
      </FlowTable>
      {flows.length > shown && (
        <Button onClick={() => setShown(5 * shown)}>Show more of the {figure(flows.length)}</Button>
      )}
    </Card>
  );
}

function Downloads({ period }: { period: Period }) {
  const { busy, failure, run } = useAction();
  const { selection } = useDesk();
  const [format, setFormat] = useState("csv");
  const save = (what: "flows" | "turns", extent = {}) => {
    const query = { ...period, ...extent, intervalS: (period.to - period.from) / 1000 };
    const path = `/v1/exports/${what}.${format === "geojson" ? format : "csv"}`;
    run(what, () => download(withQuery(path, { ...query, decimal: format === "comma" ? format : undefined })));
  };
  const { segment } = selection;
  return (
    <Card
      title="Download this period"
      subtitle={`Flows on every road; turns at ${segment ? "the chosen junction" : "the junctions with detectors"}`}
    >
      <Field label="Format">
        <select value={format} onChange={({ currentTarget }) => setFormat(currentTarget.value)}>
          {Object.entries(FORMATS).map(([key, name]) => (
            <option key={key} value={key}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      {failure && <Failed failure={failure} />}
      <Row>
        <Button icon="download" busy={busy === "flows"} onClick={() => save("flows")}>
          Flows
        </Button>
        <Button icon="download" busy={busy === "turns"} onClick={() => save("turns", { segment })}>
          Turning counts
        </Button>
      </Row>
    </Card>
  );
}

function ChosenRoad({ segment, period }: { segment: string; period: Period }) {
  const { network, select } = useDesk();
  const index = network.indexOf(segment);
  if (index === undefined) return null;
  const opposite = network.opposites[index];
  return (
    <Card
      title={roadTitle(network.names[index])}
      subtitle={bound(network.headingOf(index))}
      label="Chosen road"
      actions={
        opposite >= 0 && <Button onClick={() => select({ segment: network.ids[opposite] })}>Other direction</Button>
      }
      onClose={() => select({ segment: undefined })}
    >
      <SegmentFlow {...{ segment, period }} />
    </Card>
  );
}

export function FlowView({ fetched, onImport }: { fetched: Figures<SegmentFlows>; onImport: () => void }) {
  const { time, selection } = useDesk();
  const { period, length, setLength } = usePeriod();
  const { segment } = selection;
  const counted = fetched.answer?.flows.filter(({ basis }) => basis === "detector") ?? [];

  function overview({ bases, scaledTo, checked }: SegmentFlows) {
    const all = Object.values(bases).reduce((sum, count) => sum + count, 0);
    if (bases.detector + bases.model === 0) {
      const action = (
        <Button kind="primary" onClick={onImport}>
          Import data
        </Button>
      );
      return (
        <Empty icon="chart" title="No counts or matrix for this time" action={action}>
          Dotted roads are unknown, not empty. Detectors' counts and a demand matrix fill them in.
        </Empty>
      );
    }
    return (
      <>
        <Stats>
          <Agreement label="Matched" {...scaledTo} />
          <Agreement label="Checks met" {...checked} />
          <Stat label="Unknown" value={percent(bases.unknown / all)} note="of segments" />
        </Stats>
        <p class="hint">Click a road for its counts and turns.</p>
      </>
    );
  }

  return (
    <>
      <Card
        title={`${time.minute(period.from)}–${time.minute(period.to)}`}
        subtitle={time.day(period.from)}
        busy={fetched.busy}
        actions={<Switch label="Period" options={LENGTHS} value={length} onChange={setLength} />}
      >
        {!segment && <Answered fetched={fetched}>{overview}</Answered>}
      </Card>
      {segment && (
        <Arriving key={segment}>
          <ChosenRoad {...{ segment, period }} />
        </Arriving>
      )}
      {counted.length > 0 && <Counted flows={counted.sort((a, b) => (b.geh ?? -1) - (a.geh ?? -1))} />}
      <Downloads period={period} />
    </>
  );
}
