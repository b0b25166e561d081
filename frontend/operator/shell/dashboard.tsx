import { useCallback, useMemo, useState } from "preact/hooks";
import type { ClockReading } from "../../../backend/protocol/clock.ts";
import type { Occupancy } from "../../../backend/protocol/occupancy.ts";
import { withQuery } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import type { WorldBox } from "../../map/network.ts";
import { PALETTES } from "../../map/palette.ts";
import { DeskContext, type Desk, type Overlay, type Pick as Picked } from "../desk.ts";
import { Icon } from "../kit/index.ts";
import { Legend } from "../map/legend.tsx";
import { MapView } from "../map/map-view.tsx";
import { QuestionBar } from "../map/question-bar.tsx";
import { useQuestion } from "../map/use-question.ts";
import { momentOf, SPANS } from "../moment.ts";
import { PANELS } from "../panels.ts";
import "../time/time-bar.css";
import { TimeBar } from "../time/time-bar.tsx";
import { localTime } from "../wording.ts";
import { changeAddress, useUrlState } from "./address.ts";
import { PanelFrame, Rail } from "./panel-frame.tsx";
import { RoadFinder } from "./road-finder.tsx";
import "./shell.css";
import { Toasts, useToasts } from "./toasts.tsx";
import { TopBar } from "./top-bar.tsx";
import { usePanels } from "./use-panels.ts";

interface Props extends Pick<Desk, "summary" | "network" | "socket" | "theme" | "connected"> {
  reading: ClockReading;
  toggleTheme: () => void;
}

const readTime = (text?: string) => Date.parse(text ?? "") || undefined;
const writeTime = (time?: number) => (time === undefined ? undefined : new Date(time).toISOString());

/** Holds what the user has chosen, and gives it to the parts that show it. */
export function Dashboard({ reading, toggleTheme, ...given }: Props) {
  const { summary, network, theme, connected } = given;
  const [span, setSpan] = useState(SPANS[0]);
  const moment = momentOf(reading, span, readTime(useUrlState("at")[0]));
  const [dataset] = useUrlState("dataset");
  const knownAt = readTime(useUrlState("known")[0]);
  const difference = useUrlState("difference")[0] !== undefined && knownAt !== undefined;
  const [framed, focus] = useState<WorldBox>();
  const [bbox, setBbox] = useState<Desk["bbox"]>();
  const [writes, setWrites] = useState(0);
  const [drawn, setDrawn] = useState<Overlay[]>([]);
  const [toasts, toast] = useToasts();
  const [question, ask] = useQuestion(network);
  const { side, dock, ...choices } = usePanels(PANELS);
  const { selection, select } = choices;
  const time = useMemo(() => localTime(summary.timeZone), [summary]);
  const palette = PALETTES[theme];
  const source = useMemo(() => (dataset ? { dataset } : knownAt ? { knownAt } : {}), [dataset, knownAt]);
  const draw = useCallback((overlay: Overlay) => {
    setDrawn((all) => [...all, overlay]);
    return () => setDrawn((all) => all.filter((other) => other !== overlay));
  }, []);
  const version = useMemo(() => ({}), [reading, writes]);

  const desk: Desk = {
    ...given,
    ...choices,
    ...{ version, moment, knownAt, difference, dataset, source, time, focus, bbox, ask, draw, palette, toast },
    refresh: () => setWrites((count) => count + 1),
    clock: { now: moment.now, finalUntil: moment.finalUntil, manual: reading.manual },
    at: moment.at,
    setAt: (at) => changeAddress({ at: writeTime(at) }, { step: false }),
    setReplay: (known, differs) =>
      changeAddress({ known: writeTime(known), difference: differs ? "1" : undefined, dataset: undefined }),
    setDataset: (name) => changeAddress({ dataset: name, known: undefined, difference: undefined }),
  };

  const occupancy = useAnswer<Occupancy>(withQuery("/v1/occupancy", { at: moment.at, ...source }), { version });
  const counts = useMemo(() => occupancy.answer && network.countsOf(occupancy.answer.segments), [occupancy.answer]);
  const selected = useMemo(
    () => network.roads.get(selection.road ?? "") ?? network.indexesOf([selection.segment ?? ""]),
    [selection],
  );
  const overlays = useMemo(() => (question?.sketch ? [...drawn, question.sketch] : drawn), [drawn, question]);
  const pick = (picked: Picked) => {
    if (question) question.pick(picked);
    else if (picked.segment !== undefined) select({ segment: network.ids[picked.segment] });
  };

  return (
    <DeskContext.Provider value={desk}>
      <div class="app" onKeyDown={({ key }) => key === "Escape" && ask.cancel()}>
        <TopBar {...{ summary, theme, toggleTheme }}>
          <RoadFinder />
        </TopBar>
        <Rail panels={PANELS} open={[side, dock]} />
        <main class="floor">
          <PanelFrame place="side" open={side} />
          <section class={question ? "stage picking" : "stage"} aria-label="Map">
            <MapView
              {...{ network, palette, counts, selected, overlays }}
              focus={framed}
              attribution={summary.attribution}
              takesKeys={question !== undefined}
              onPick={pick}
              onMoved={setBbox}
            />
            <Legend palette={palette} />
            <div class="map-notices">
              {!connected && (
                <div class="map-notice lost" role="alert">
                  <Icon name="offline" />
                  <p>Connection lost. Showing the last known traffic, and trying again…</p>
                </div>
              )}
              {question && <QuestionBar question={question} onCancel={() => ask.cancel()} />}
            </div>
            <Toasts toasts={toasts} />
          </section>
          <PanelFrame place="dock" open={dock} />
          <TimeBar
            {...{ moment, span, time, connected }}
            manual={reading.manual}
            version={writes}
            onChoose={desk.setAt}
            onSpan={setSpan}
          />
        </main>
      </div>
    </DeskContext.Provider>
  );
}
