import { useEffect, useRef, useState } from "preact/hooks";
import type { Bottlenecks } from "../../../backend/protocol/forecast.ts";
import { useDesk, useOverlay, useUrlState } from "../desk.ts";
import { Answered, Card, CertaintyBadge, Empty } from "../kit/index.ts";
import { useFigures } from "../use-figures.ts";
import { counted, distance, duration, figure, HOUR_MS, MINUTE_MS, roadTitle } from "../wording.ts";
import { JamCause, type Jam } from "./jam-cause.tsx";

const FIRST_SHOWN = 5;
const MOST_SHOWN = 12;
const MOST_SEGMENTS = 120;
/** An hour other than the coming one begins on a multiple of this, so that playing does not ask anew each second. */
const ANCHOR_MS = 5 * MINUTE_MS;
/** A wait that a driver would call a jam, and not just a queue. */
const SEVERE_S = 120;

const nameOf = (jam: Jam) => roadTitle(jam.name);
const lostIn = ({ lostVehicleS }: Jam) =>
  lostVehicleS < 36_000 ? duration(lostVehicleS * 1000) : `${figure(Math.round(lostVehicleS / 3600))} h`;
const toneOf = (jam: Jam) => (jam.peakDelayS >= SEVERE_S ? "danger" : "warning");

/** Where the hour begins, or `undefined` for the coming one. Going to a jam's time leaves the list as it is. */
function useHour(holds: boolean): number | undefined {
  const { at, now } = useDesk().moment;
  const from = useRef<number | undefined>(undefined);
  const isIn = (start: number) => start <= at && at <= start + HOUR_MS;
  if (holds && from.current !== undefined && isIn(from.current)) return from.current;
  // On a running clock, the present soon passes the worst moment of a jam that is on now.
  const isComing = isIn(now) || (holds && from.current === undefined && isIn(now - ANCHOR_MS));
  return (from.current = isComing ? undefined : Math.floor(at / ANCHOR_MS) * ANCHOR_MS);
}

interface RowProps {
  jam: Jam;
  rank: number;
  hour: { from: number; to: number; coming: boolean };
  open: boolean;
  onClick: () => void;
}

function JamRow({ jam, rank, hour, open, onClick }: RowProps) {
  const { time, operates } = useDesk();
  const [start, end] = [Date.parse(jam.start), Date.parse(jam.end)];
  const shareOf = (instant: number) => `${(100 * (instant - hour.from)) / (hour.to - hour.from)}%`;
  const aheadMs = start - hour.from;
  const onset = !hour.coming ? "" : aheadMs < MINUTE_MS ? "Now" : `In ${duration(aheadMs)}`;
  return (
    <li class={`jam tone-${toneOf(jam)}`}>
      <button type="button" aria-expanded={open} onClick={onClick}>
        <span class="rank">
          <span>{rank}</span>
        </span>
        <span class="name">{nameOf(jam)}</span>
        <b data-testid="jam-lost">{lostIn(jam)} lost</b>
        <small class="when">
          {onset && <strong>{onset} · </strong>}
          {time.minute(start)}–{time.minute(end)} · {distance(jam.lengthM)}
        </small>
        <small class="wait">up to +{duration(jam.peakDelayS * 1000)}</small>
        <i class="hour" style={{ "--from": shareOf(start), "--to": shareOf(end) }} />
      </button>
      {open && operates && <JamCause key={jam.segment} jam={jam} />}
    </li>
  );
}

export function Jams() {
  const {
    knownAt,
    time,
    network,
    focus,
    setAt,
    session: { leastCount = 1 },
  } = useDesk();
  const [chosen, choose] = useUrlState("attention-jam");
  const [showsAll, showAll] = useState(false);
  const [sought, setSought] = useState<string>();
  const from = useHour(chosen !== undefined);
  // Only an open jam's segments are drawn, and in a gridlock there are thousands.
  const query = { from, knownAt, limit: MOST_SHOWN, mostSegments: chosen === undefined ? 1 : MOST_SEGMENTS };
  const fetched = useFigures<Bottlenecks>("/v1/forecast/bottlenecks", query, { everyMs: 5000 });
  const all = fetched.answer?.bottlenecks ?? [];
  const open =
    all.find(({ segment }) => segment === chosen) ?? all.find(({ segments }) => segments.includes(chosen ?? ""));
  const shown = showsAll || (open && all.indexOf(open) >= FIRST_SHOWN) ? all : all.slice(0, FIRST_SHOWN);

  const goTo = (jam: Jam) => {
    choose(jam.segment);
    setAt(Date.parse(jam.peakAt));
    setSought(jam.segment);
  };
  // The map follows once the jam's segments have come.
  useEffect(() => {
    if (sought === undefined || sought !== chosen || fetched.busy) return;
    if (open) focus(network.boxAround(open.geometry.coordinates.flat()));
    setSought(undefined);
  }, [sought, chosen, fetched.busy]);
  const latest = useRef(shown);
  latest.current = shown;
  useOverlay(
    () => ({
      segments: open && [{ ids: open.segments, widthPx: 7 }],
      markers: shown.map((jam, index) => ({
        position: jam.position,
        text: String(index + 1),
        title: `Jam ${index + 1}: ${nameOf(jam)}`,
        colour: toneOf(jam),
        level: MOST_SHOWN - index,
        onClick: () => goTo(latest.current[index] ?? jam),
      })),
    }),
    // Markers that are made anew lose the keyboard's focus, so this is only what they show.
    [JSON.stringify([shown.map((jam) => [jam.segment, toneOf(jam)]), open?.segments])],
  );

  const hour = fetched.answer && { from: Date.parse(fetched.answer.from), to: Date.parse(fetched.answer.to) };
  const coming = from === undefined;
  return (
    <Card
      label="Jams"
      title={
        coming ? (knownAt === undefined ? "Jams in the next hour" : "Jams that were expected") : "Jams in this hour"
      }
      subtitle={hour && `${time.minute(hour.from)}–${time.minute(hour.to)}, by the time that all drivers lose`}
      actions={hour && <CertaintyBadge {...(coming ? { certainty: "forecast" } : { at: hour.to - 1 })} />}
      busy={fetched.busy}
    >
      <Answered fetched={fetched} loading="Looking for jams…">
        {() =>
          !hour || all.length === 0 ? (
            <Empty icon="check" title={coming ? "No jam is expected" : "No jam in this hour"}>
              {leastCount > 1 ? `Nowhere do ${leastCount} vehicles` : "Nowhere does a vehicle"} lose over 15 s on one
              segment.
            </Empty>
          ) : (
            <ol class="jams" aria-label="Jams, the costliest first">
              {shown.map((jam, index) => (
                <JamRow
                  key={jam.segment}
                  {...{ jam, rank: index + 1, hour: { ...hour, coming }, open: jam === open }}
                  onClick={() => (jam === open ? choose(undefined) : goTo(jam))}
                />
              ))}
            </ol>
          )
        }
      </Answered>
      {all.length > FIRST_SHOWN && (showsAll || shown.length < all.length) && (
        <button type="button" class="quiet more" onClick={() => showAll(!showsAll)}>
          {showsAll ? "Show fewer" : `Show ${counted(all.length - FIRST_SHOWN, "smaller jam")}`}
        </button>
      )}
    </Card>
  );
}
