import { useState } from "preact/hooks";
import { useFeed } from "../../api/use-feed.ts";
import type { ViewFeed } from "../../api/view-feed.ts";
import { useDesk } from "../desk.ts";
import { CertaintyBadge, Icon, IconButton, Popover } from "../kit/index.ts";
import { certaintyOf, SPANS } from "../moment.ts";
import { useShortcuts } from "../shell/use-shortcuts.ts";
import { counted, DAY_MS, duration } from "../wording.ts";
import { ReplayControls } from "./replay-controls.tsx";
import "./time-bar.css";
import { TimeForm } from "./time-form.tsx";
import { Track } from "./track.tsx";
import type { ChosenTime } from "./use-chosen-time.ts";
import { RATES, type Playback } from "./use-playback.ts";

function offsetOf(at: number, now: number): string {
  const ms = Math.abs(at - now);
  const length = ms < 2 * DAY_MS ? duration(ms) : counted(Math.round(ms / DAY_MS), "day");
  return at > now ? `in ${length}` : `${length} ago`;
}

interface Props {
  feed: ViewFeed;
  chosen: ChosenTime;
  playback: Playback;
  /** How often the page has written to the server. */
  writes: number;
}

export function TimeBar({ feed, chosen, playback, writes }: Props) {
  const { time, clock, connected, operates } = useDesk();
  const { moment, span, setSpan, setAt, knownAt, difference, dataset, setDataset } = chosen;
  const { playing, rate, setRate, toggle } = playback;
  const [jumping, setJumping] = useState(false);
  // While playing, the time that is written is always that of the picture.
  const shownAt = useFeed(feed, ({ shown }) => (shown?.view.rate ? shown.header.at : undefined));
  const at = (playing ? shownAt : undefined) ?? moment.at;
  const offset = moment.live ? "live" : offsetOf(at, clock.now);

  const step = (steps: number) => setAt(Math.floor(at / 1000) * 1000 + steps * span.stepMs, { step: moment.live });
  const live = moment.live && knownAt === undefined && dataset === undefined;
  const goLive = () => {
    setDataset(undefined);
    setAt(undefined);
  };
  // A belief never changes, so a difference is as certain as what happened.
  const certainty = certaintyOf({ ...(difference ? clock : moment), at });
  useShortcuts({
    " ": toggle,
    ",": () => step(-1),
    ".": () => step(1),
    "<": () => setRate(RATES.findLast((slower) => slower < rate) ?? rate),
    ">": () => setRate(RATES.find((faster) => faster > rate) ?? rate),
    l: goLive,
    g: () => setJumping(true),
  });

  return (
    <section class={playing ? "time-bar playing" : "time-bar"} aria-label="Time">
      <div class="transport">
        <IconButton icon="previous" label={`Step back ${duration(span.stepMs)}`} onClick={() => step(-1)} />
        <button
          class="primary square play"
          aria-label={playing ? "Pause" : "Play"}
          title={playing ? "Pause" : "Play"}
          onClick={toggle}
        >
          <Icon name={playing ? "pause" : "play"} />
        </button>
        <IconButton icon="next" label={`Step on ${duration(span.stepMs)}`} onClick={() => step(1)} />
        <select
          aria-label="Playing speed"
          value={rate}
          onChange={({ currentTarget }) => setRate(Number(currentTarget.value))}
        >
          {[...new Set([...RATES, rate])].map((option) => (
            <option key={option} value={option}>
              {option}×
            </option>
          ))}
        </select>
      </div>
      <div class="instant">
        <time data-testid="instant" dateTime={new Date(at).toISOString()}>
          {time.second(at)}
        </time>
        <div>
          <CertaintyBadge certainty={certainty} testId="certainty" />
          <span class="day">{moment.live ? time.day(at) : `${time.day(at)} · ${offset}`}</span>
        </div>
      </div>
      {operates ? <ReplayControls writes={writes} /> : <div class="replay" />}
      <div class="range">
        <Popover
          label="Go to a date"
          towards="up-left"
          open={jumping}
          onToggle={setJumping}
          face={<Icon name="calendar" />}
        >
          <TimeForm
            label="Date and time"
            action="Go"
            value={at}
            onChoose={(instant) => {
              setAt(instant);
              setJumping(false);
            }}
          />
        </Popover>
        <select
          aria-label="Time range"
          value={span.id}
          onChange={({ currentTarget }) => setSpan(SPANS[currentTarget.selectedIndex])}
        >
          {SPANS.map(({ id, label }) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </select>
        <button
          class={live ? `live tone-${connected ? "good" : "danger"}` : "primary"}
          aria-disabled={live}
          onClick={goLive}
        >
          {!live ? "Back to live" : connected ? "Live" : "Offline"}
        </button>
      </div>
      <Track {...{ chosen, at, writes }} valueText={`${time.second(at)}, ${offset}, ${certainty}`} />
    </section>
  );
}
