import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Board, FleetVehicle } from "../../../backend/protocol/vehicles.ts";
import type { Failure } from "../../api/requests.ts";
import type { WorldBox } from "../../map/network.ts";
import type { Marker } from "../../map/overlay.ts";
import { RoadMap } from "../../map/road-map.ts";
import { useDesk, type Overlay } from "../desk.ts";
import { Icon, IconButton } from "../kit/index.ts";
import { QuestionBar } from "../map/question-bar.tsx";
import { useIncidents } from "../map/use-incidents.ts";
import type { Question } from "../map/use-question.ts";
import { isUnderWay, keyOf, lateness, STATES, titleOf } from "./vehicles.ts";

const INCIDENTS_EVERY_MS = 10_000;
/** The share of segments left out on each side, where no vehicle says where to look. */
const STRAY_SHARE = 0.02;

interface Props {
  board?: Board;
  failure?: Failure;
  chosen?: FleetVehicle;
  drawn: Overlay[];
  question?: Question;
  framed?: WorldBox;
  onChoose: (key: string) => void;
  children: ComponentChildren;
}

/** While one vehicle is chosen, the others are dots, so that its stops can be seen. */
function markerOf(vehicle: FleetVehicle, chosenKey?: string): Marker | undefined {
  const { id, position, positionBy, latestStop, state } = vehicle;
  const isChosen = keyOf(vehicle) === chosenKey;
  const isAside = chosenKey !== undefined && !isChosen;
  const letters = /\d{1,3}$/.exec(id)?.[0] ?? [...id].slice(0, 2).join("");
  const notes = [latestStop ? lateness(latestStop.lateS) : STATES[state].name, `placed by its ${positionBy}`];
  return (
    position && {
      position,
      text: isAside ? undefined : letters,
      title: [titleOf(vehicle), ...notes].join(" · "),
      colour: latestStop ? "danger" : isAside ? "neutral" : STATES[state].tone,
      hollow: isAside || !isUnderWay(vehicle),
      level: isChosen ? 60 : latestStop ? 2 : Number(isUnderWay(vehicle)),
    }
  );
}

/** An overlay for each vehicle, made anew only when it has changed, so that the others keep their tooltips. */
function useVehicleOverlays(vehicles: FleetVehicle[], chosenKey: string | undefined, onChoose: Props["onChoose"]) {
  const made = useRef(new Map<string, Overlay>());
  return useMemo(() => {
    const entries = vehicles.flatMap((vehicle): [string, Overlay][] => {
      const key = keyOf(vehicle);
      const marker = markerOf(vehicle, chosenKey);
      if (!marker) return [];
      const look = JSON.stringify([key, marker]);
      return [[look, made.current.get(look) ?? { markers: [{ ...marker, onClick: () => onChoose(key) }] }]];
    });
    made.current = new Map(entries);
    return [...made.current.values()];
  }, [vehicles, chosenKey]);
}

export function FleetMap({ board, failure, chosen, drawn, question, framed, onChoose, children }: Props) {
  const { network, summary, palette, connected, ask } = useDesk();
  const element = useRef<HTMLDivElement>(null);
  const [map, setMap] = useState<RoadMap>();
  const asked = useRef(question);
  asked.current = question;
  const { vehicles = [] } = board ?? {};
  const positions = vehicles.flatMap(({ position }) => (position ? [position] : []));
  const showAll = (shown = map) =>
    shown?.frame(
      positions.length > 1 ? network.boxAround(positions) : network.coreOf([...network.ids.keys()], STRAY_SHARE),
    );

  useLayoutEffect(() => {
    if (!element.current) return;
    const created = new RoadMap(element.current, network, summary.attribution, (pick) => asked.current?.pick(pick));
    showAll(created);
    setMap(created);
    return () => created.remove();
  }, []);
  useEffect(() => void (framed ?? showAll()), [map, positions.length > 1]);
  useEffect(() => framed && map?.frame(framed), [map, framed]);

  // A closure that changes a round's times is shown with them, and any other within a while.
  const delays = vehicles.reduce((sum, { latestStop }) => sum + (latestStop?.lateS ?? 0), 0);
  const incidents = useIncidents(true, `${Math.floor(Date.now() / INCIDENTS_EVERY_MS)} ${delays}`);
  const markers = useVehicleOverlays(vehicles, chosen && keyOf(chosen), onChoose);
  useLayoutEffect(() => map?.showRoads(palette), [map, palette]);
  useEffect(
    () => map?.showOverlays(palette, [...(incidents ? [incidents] : []), ...drawn, ...markers]),
    [map, palette, incidents, drawn, markers],
  );
  useEffect(() => question && element.current?.focus(), [question?.prompt]);

  return (
    <section class={`stage${question ? " picking" : ""}`} aria-label="Map">
      <div
        ref={element}
        class="road-map"
        role="application"
        aria-label="Road map. Arrow keys move it, plus and minus zoom, and Enter picks the point at its centre."
      />
      <div class="map-notices">
        {(!connected || failure) && (
          <div class="map-notice lost" role="alert">
            <Icon name="offline" />
            <p>{connected ? failure?.detail : "Connection lost."} Showing what was last known, and trying again…</p>
          </div>
        )}
        {question && <QuestionBar question={question} onCancel={() => ask.cancel()} />}
      </div>
      <div class="map-tools">
        <div>
          <IconButton icon="plus" label="Zoom in" onClick={() => map?.zoomBy(1)} />
          <IconButton icon="minus" label="Zoom out" onClick={() => map?.zoomBy(-1)} />
          <IconButton icon="expand" label="Show all vehicles" onClick={() => showAll()} />
        </div>
      </div>
      {children}
    </section>
  );
}
