import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Observed } from "../../../backend/protocol/observed.ts";
import type { Measure } from "../../../backend/protocol/view.ts";
import { withQuery } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useFeed } from "../../api/use-feed.ts";
import type { ViewFeed } from "../../api/view-feed.ts";
import type { WorldBox } from "../../map/network.ts";
import { scaleOf } from "../../map/scales.ts";
import { useDesk, useUrlState, type Desk, type Overlay, type Pick } from "../desk.ts";
import { IconButton } from "../kit/index.ts";
import { useShortcuts } from "../shell/use-shortcuts.ts";
import type { Playback } from "../time/use-playback.ts";
import { LayersMenu } from "./layers-menu.tsx";
import { Legend, MEASURES } from "./legend.tsx";
import { MapNotices } from "./map-notices.tsx";
import "./stage.css";
import { useIncidents } from "./use-incidents.ts";
import { useLayers } from "./use-layers.ts";
import type { Question } from "./use-question.ts";
import { useRoadMap } from "./use-road-map.ts";

/** Traffic is fetched this far beyond the edges, so that a short drag brings nothing blank into view. */
const MARGIN_PX = 128;
const VEHICLES_FROM_ZOOM = 14;
const MOST_VEHICLES = 1500;
/** Any faster, and a vehicle crosses the screen before the eye has found it. */
const VEHICLES_UP_TO_RATE = 30;
const TRACKERS_EVERY_MS = 3000;

interface Props {
  feed: ViewFeed;
  playback: Playback;
  /** What the panels have drawn. */
  drawn: Overlay[];
  question?: Question;
  /** Each new box is brought into view. */
  framed?: WorldBox;
  onMoved: (bbox: Desk["bbox"]) => void;
  children: ComponentChildren;
}

/** The map, with all that lies on it. It states the view to the feed, and shows the frames. */
export function Stage({ feed, playback, drawn, question, framed, onMoved, children }: Props) {
  const { network, palette, moment, clock, source, difference, selection, select, connected } = useDesk();
  const element = useRef<HTMLDivElement>(null);
  const layers = useLayers();
  const [written, write] = useUrlState("measure");
  const measure = (Object.keys(MEASURES) as Measure[]).find((known) => known === written) ?? "count";
  const setMeasure = (chosen: Measure) => write(chosen === "count" ? undefined : chosen);
  const { map, moves, home } = useRoadMap(element, feed, (pick: Pick) => {
    if (question) question.pick(pick);
    else if (pick.segment !== undefined) select({ segment: network.ids[pick.segment] });
  });
  const bbox = useMemo(
    () => map?.bboxWith(MARGIN_PX).map((degrees) => Number(degrees.toFixed(5))) as Desk["bbox"],
    [map, moves],
  );

  const rate = playback.playing ? playback.rate : 0;
  const showsVehicles =
    layers.shows("vehicles") && (map?.camera.zoom ?? 0) >= VEHICLES_FROM_ZOOM && rate <= VEHICLES_UP_TO_RATE;
  useLayoutEffect(() =>
    feed.look({
      bbox,
      at: moment.live ? undefined : moment.at,
      ...source,
      ...(difference ? { difference } : { measure }),
      vehicles: showsVehicles && !difference ? MOST_VEHICLES : 0,
      rate,
    }),
  );

  // The colours go by the frame's own view, which for a moment after a change is not yet the chosen one.
  const shown = useFeed(feed, (read) => read.shown);
  const coloured = shown?.view.difference ? "difference" : (shown?.view.measure ?? measure);
  const scale = useMemo(() => scaleOf(coloured, palette), [coloured, palette]);
  const tracking = layers.shows("tracked") && moment.live && Object.keys(source).length === 0;
  const trackersPath = tracking && bbox ? withQuery("/v1/observed", { bbox: bbox.join() }) : undefined;
  const observed = useAnswer<Observed>(trackersPath, { everyMs: TRACKERS_EVERY_MS }).answer;
  const sightings = useMemo(() => (tracking && observed?.vehicles) || [], [tracking, observed]);
  const incidents = useIncidents(layers.shows("incidents"), shown?.header.incidents);
  const overlays = useMemo(
    () => [incidents, ...drawn, question?.sketch].filter((overlay) => overlay !== undefined),
    [incidents, drawn, question],
  );
  const motion =
    !connected || !shown
      ? 0
      : shown.view.at === undefined
        ? Number(!clock.manual)
        : Math.min(rate, shown.view.rate ?? 0);

  useLayoutEffect(() => map?.showRoads(palette), [map, palette]);
  useLayoutEffect(() => map?.showTraffic(palette, feed.values, scale), [map, scale, shown?.body]);
  useLayoutEffect(
    () => map?.vehicles.show(palette, shown && { ...shown.body, at: shown.header.at, rate: motion }, sightings),
    [map, palette, shown?.body, motion, sightings],
  );
  useEffect(() => {
    const { road = "", segment = "" } = selection;
    map?.showSelection(palette, network.roads.get(road) ?? network.indexesOf([segment]));
  }, [map, palette, selection.road, selection.segment]);
  useEffect(() => map?.showOverlays(palette, overlays), [map, palette, overlays]);
  useEffect(() => map?.showBackdrop(layers.backdrop), [map, layers.backdrop]);
  useEffect(() => framed && map?.frame(framed), [map, framed]);
  useEffect(() => map && onMoved(map.bboxWith(0)), [map, moves]);
  useEffect(() => question && element.current?.focus(), [question?.prompt]);
  useShortcuts({
    1: () => setMeasure("count"),
    2: () => setMeasure("load"),
    3: () => setMeasure("delay"),
    v: () => layers.toggle("vehicles"),
    m: () => element.current?.focus(),
  });

  return (
    <section class={`stage${question ? " picking" : ""}${connected ? "" : " stale"}`} aria-label="Map">
      <div
        ref={element}
        class="road-map"
        role="application"
        aria-label="Road map. Arrow keys move it, plus and minus zoom, and Enter picks the point at its centre."
      />
      <MapNotices {...{ feed, question }} />
      <div class="map-tools">
        <div>
          <IconButton icon="plus" label="Zoom in" onClick={({ shiftKey }) => map?.zoomBy(shiftKey ? 3 : 1)} />
          <IconButton icon="minus" label="Zoom out" onClick={({ shiftKey }) => map?.zoomBy(shiftKey ? -3 : -1)} />
          <IconButton icon="expand" label="Show the whole town" onClick={home} />
        </div>
        <div>
          <LayersMenu layers={layers} />
        </div>
      </div>
      <Legend
        {...{ scale, measure, overlays }}
        onMeasure={setMeasure}
        vehicles={shown?.header.vehicles}
        believed={shown?.header.believed}
        oneIn={shown?.body.oneIn ?? 0}
        tracked={sightings.length}
      />
      {children}
    </section>
  );
}
