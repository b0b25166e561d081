import { useMemo, useState } from "preact/hooks";
import type { ClockReading } from "../../backend/protocol/clock.ts";
import type { MapSummary } from "../../backend/protocol/map.ts";
import type { Occupancy } from "../../backend/protocol/occupancy.ts";
import { withQuery } from "../api/requests.ts";
import type { EventSocket } from "../api/subscriptions.ts";
import { useAnswer } from "../api/use-answer.ts";
import type { Network, WorldBox } from "../map/network.ts";
import type { Palette } from "../map/palette.ts";
import type { Pick } from "../map/road-map.ts";
import { Legend } from "./legend.tsx";
import { MapView } from "./map-view.tsx";
import { momentOf, SPANS } from "./moment.ts";
import { Overview } from "./overview.tsx";
import { RoadCard, type Selection } from "./road-card.tsx";
import { RoadFinder } from "./road-finder.tsx";
import { TimeBar } from "./time-bar.tsx";
import { promptOf, TripCard } from "./trip-card.tsx";
import { useBooking } from "./use-booking.ts";
import { localTime } from "./wording.ts";

export const REFRESH_MS = 1000;

interface Props {
  summary: MapSummary;
  network: Network;
  clock: ClockReading;
  connected: boolean;
  socket: EventSocket;
  palette: Palette;
}

/** Holds what the user has chosen (an instant, a road, a trip), and gives it to the parts that show it. */
export function Dashboard({ summary, network, clock, connected, socket, palette }: Props) {
  const [span, setSpan] = useState(SPANS[0]);
  const [chosenAt, chooseAt] = useState<number>();
  const [selection, select] = useState<Selection>();
  const [focus, setFocus] = useState<WorldBox>();
  const moment = momentOf(clock, span, chosenAt);
  const time = useMemo(() => localTime(summary.timeZone), [summary]);
  const booking = useBooking(socket, moment);

  const path = moment.live ? "/v1/occupancy" : withQuery("/v1/occupancy", { at: moment.at });
  const occupancy = useAnswer<Occupancy>(path, { everyMs: REFRESH_MS, version: booking.trip?.revision });
  const counts = useMemo(() => occupancy.answer && network.countsOf(occupancy.answer.segments), [occupancy.answer]);
  const selected = useMemo(() => {
    if (!selection) return [];
    return (selection.wholeRoad && network.roads.get(network.names[selection.segment])) || [selection.segment];
  }, [selection]);

  const pick = ({ position, segment }: Pick) => {
    if (booking.picking) booking.pick(position);
    else select(segment === undefined ? undefined : { segment, wholeRoad: selection?.wholeRoad ?? false });
  };
  const showRoad = (segments: number[]) => {
    const busiest = segments.reduce((best, segment) => (counts && counts[segment] > counts[best] ? segment : best));
    select({ segment: busiest, wholeRoad: true });
    setFocus(network.boxOf(segments));
  };
  const escape = ({ key }: KeyboardEvent) => {
    if (key !== "Escape") return;
    if (booking.picking) booking.stopPicking();
    else select(undefined);
  };
  const failure = connected ? occupancy.failure?.title : "Connection lost";

  return (
    <div class="dashboard" onKeyDown={escape}>
      <aside class="panel" aria-label="Roads and trips">
        <RoadFinder network={network} onFind={showRoad} onBook={booking.begin} />
        {(booking.picking || booking.trip) && <TripCard booking={booking} time={time} />}
        {selection && <RoadCard {...{ network, selection, moment, time, socket, palette }} onSelect={select} />}
        <Overview {...{ network, counts, moment, time }} current={occupancy.path === path} onFind={showRoad} />
      </aside>
      <section class={booking.picking ? "stage picking" : "stage"} aria-label="Map">
        <MapView
          {...{ network, palette, counts, selected, focus }}
          attribution={summary.attribution}
          itinerary={booking.itinerary}
          takesKeys={booking.picking !== undefined}
          onPick={pick}
        />
        <Legend palette={palette} />
        {failure ? (
          <p class="notice warning" role="alert">
            {failure}. Showing the last known traffic, and trying again…
          </p>
        ) : (
          booking.picking && (
            <p class="notice" role="status">
              {promptOf(booking)}
            </p>
          )
        )}
      </section>
      <TimeBar
        {...{ moment, span, time, connected }}
        manual={clock.manual}
        version={booking.trip?.revision}
        onChoose={chooseAt}
        onSpan={setSpan}
      />
    </div>
  );
}
