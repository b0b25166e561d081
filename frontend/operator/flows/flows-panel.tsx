import type { Detector, Detectors } from "../../../backend/protocol/detectors.ts";
import type { SegmentFlows } from "../../../backend/protocol/flows.ts";
import { useEffect } from "preact/hooks";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { useDesk, useOverlay, useUrlState, type Overlay } from "../desk.ts";
import { Answered, Notice, Tabs } from "../kit/index.ts";
import { useFigures } from "../use-figures.ts";
import { DataView } from "./data-view.tsx";
import { DetectorView } from "./detector-view.tsx";
import { flowOverlay } from "./flow-overlay.ts";
import { FlowView } from "./flow-view.tsx";
import "./flows.css";
import { usePeriod } from "./period.ts";
import { STATUSES } from "./wording.ts";

const TABS = { flows: "Flows", detectors: "Detectors", data: "Data" };
type Tab = keyof typeof TABS;
const ARROWS = "↑↗→↘↓↙←↖";
/** With more than this, arrows would hide the roads. */
const MOST_ARROWS = 150;
const MOST_PINS = 1500;

function detectorOverlay(
  detectors: Detector[],
  chosen: string | undefined,
  arrows: boolean,
  onClick: (id: string) => void,
): Overlay {
  return {
    markers: detectors.map(({ id, position, bearing, road, status, dead }) => ({
      position,
      // The selector after an arrow keeps a phone from drawing it as an emoji.
      text: dead ? "!" : arrows || id === chosen ? `${ARROWS[Math.round(bearing / 45) % 8]}\uFE0E` : undefined,
      title: `Detector ${id}${road ? `, ${roadLabel(road)}` : ""}: ${STATUSES[status].name.toLowerCase()}`,
      colour: id === chosen ? "accent" : STATUSES[status].tone,
      hollow: status === "new",
      onClick: () => onClick(id),
    })),
  };
}

export function FlowsPanel() {
  const { network, palette, source, selection, select, bbox } = useDesk();
  const [writtenTab, writeTab] = useUrlState("flows-tab");
  const [chosen, choose] = useUrlState("flows-detector");
  const zoom = Math.round(parseFloat(useUrlState("map")[0] ?? "") || 13);
  const tab = (Object.keys(TABS) as Tab[]).find((known) => known === writtenTab) ?? "flows";
  const setTab = (next: Tab) => writeTab(next === "flows" ? undefined : next);
  const { period } = usePeriod();
  const flows = useFigures<SegmentFlows>(
    tab === "data" ? undefined : "/v1/flows",
    { ...period, only: "known" },
    { everyMs: 20_000 },
  );
  const fetched = useFigures<Detectors>("/v1/detectors", {}, { everyMs: 1000 });
  const detectors = fetched.answer?.detectors ?? [];

  // A click on a road is a question about its flow, whichever tab is open.
  useEffect(() => void (selection.segment && setTab("flows")), [selection.segment]);
  const open = (id?: string) => {
    select({ segment: undefined });
    choose(id);
    setTab("detectors");
  };
  const [west, south, east, north] = bbox ?? [-180, -90, 180, 90];
  const inView = detectors.filter(
    ({ position: [lon, lat] }) => south <= lat && lat <= north && (west > east || (west <= lon && lon <= east)),
  );
  const pinned = (detectors.length > MOST_ARROWS ? inView : detectors).slice(0, MOST_PINS);
  const arrows = inView.length <= MOST_ARROWS && (tab === "detectors" || zoom >= 15);
  const marked = tab === "detectors" ? chosen : undefined;
  useOverlay(
    () => flows.answer && flowOverlay(flows.answer.flows, network, palette, zoom),
    [flows.answer, palette, zoom],
  );
  // Made anew only when it would look different, so that a marker keeps its tooltip and the keyboard's focus.
  const look = JSON.stringify(pinned.map(({ id, position, bearing, status }) => [id, position, bearing, status]));
  useOverlay(() => detectorOverlay(pinned, marked, arrows, open), [look, marked, arrows]);
  const onImport = () => setTab("data");

  return (
    <div class="flows">
      <Tabs label="Flows and their data" options={TABS} value={tab} onChange={setTab}>
        {Object.keys(source).length > 0 && <Notice>This panel shows what is known now, not the replay.</Notice>}
        {tab === "flows" && <FlowView fetched={flows} onImport={onImport} />}
        {tab === "detectors" && (
          <Answered fetched={fetched}>
            {() => <DetectorView {...{ detectors, chosen, onImport }} onChoose={open} />}
          </Answered>
        )}
        {tab === "data" && <DataView detectors={detectors} />}
      </Tabs>
    </div>
  );
}
