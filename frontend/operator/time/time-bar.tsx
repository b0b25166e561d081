import { useMemo } from "preact/hooks";
import type { Timeline } from "../../../backend/protocol/occupancy.ts";
import { countAt, readIntervals, stepsOf, type Steps } from "../../api/counts.ts";
import { withQuery } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { CERTAINTIES, certaintyOf, SPANS, type Moment, type Span } from "../moment.ts";
import { duration, figure, type LocalTime } from "../wording.ts";

/** A longer span has longer steps and costs the server more, so it is asked for less often. */
const REFRESHES_PER_STEP = 12;
const MOST_TICKS = 7;

/** The outline of the whole map's count, in a box of 100 by 100. */
function outline(steps: Steps, most: number, from: number, to: number, stepMs: number): string {
  const points = [];
  for (let time = from; time <= to; time += stepMs) {
    points.push(`${((time - from) / (to - from)) * 100},${100 - (countAt(steps, time) / Math.max(1, most)) * 100}`);
  }
  return `M0,100 L${points.join(" ")} L100,100Z`;
}

function offsetOf({ at, now }: Moment): string {
  return at > now ? `in ${duration(at - now)}` : `${duration(now - at)} ago`;
}

interface Props {
  moment: Moment;
  span: Span;
  time: LocalTime;
  connected: boolean;
  manual: boolean;
  /** A new value refreshes the chart at once. */
  version: unknown;
  /** Undefined returns to live. */
  onChoose: (at: number | undefined) => void;
  onSpan: (span: Span) => void;
}

export function TimeBar({ moment, span, time, connected, manual, version, onChoose, onSpan }: Props) {
  const { at, live, now, finalUntil, from, to } = moment;
  const path = withQuery("/v1/occupancy/timeline", { scope: "map", from, to, stepS: span.chartStepS });
  const { answer } = useAnswer<Timeline>(path, { everyMs: (span.chartStepS * 1000) / REFRESHES_PER_STEP, version });
  const chart = useMemo(() => {
    const steps = stepsOf(answer ? readIntervals(answer) : [], from, to);
    const most = Math.max(...steps.counts);
    return { most, outline: outline(steps, most, from, to, span.chartStepS * 1000) };
  }, [answer, from, to]);
  const ticks = useMemo(() => time.ticks(from, to, MOST_TICKS), [time, from, to]);
  const percent = (instant: number) => `${Math.min(100, Math.max(0, ((instant - from) / (to - from)) * 100))}%`;
  const certainty = certaintyOf(moment);
  const { name, meaning } = CERTAINTIES[certainty];

  return (
    <section class="time-bar" aria-label="Time">
      <div class="instant">
        <time data-testid="instant" dateTime={new Date(at).toISOString()}>
          {time.second(at)}
        </time>
        <span class="day">{live ? time.day(at) : `${offsetOf(moment)} · ${time.day(at)}`}</span>
        <span class={`badge certainty ${certainty}`} data-testid="certainty" title={meaning}>
          {name}
        </span>
        <span class="meaning">{meaning}</span>
      </div>
      <div class="time-controls">
        <select
          aria-label="Time range"
          value={span.label}
          onChange={({ currentTarget }) => onSpan(SPANS[currentTarget.selectedIndex])}
        >
          {SPANS.map(({ label }) => (
            <option key={label} value={label}>
              {label}
            </option>
          ))}
        </select>
        <button
          class={live ? `live ${connected ? "on" : "off"}` : "primary"}
          aria-disabled={live}
          onClick={() => onChoose(undefined)}
        >
          {!live ? "Back to live" : !connected ? "Offline" : manual ? "Manual clock" : "Live"}
        </button>
      </div>
      <div class="track" style={{ "--final-until": percent(finalUntil), "--now": percent(now), "--at": percent(at) }}>
        {Object.keys(CERTAINTIES).map((part) => (
          <svg key={part} class={part} viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
            <path d={chart.outline} />
          </svg>
        ))}
        {chart.most > 0 && <span class="most">Peak {figure(chart.most)} on the road</span>}
        <span class="now" />
        <input
          type="range"
          aria-label="Time shown"
          aria-valuetext={`${time.second(at)}, ${live ? "live" : offsetOf(moment)}, ${certainty}`}
          min={0}
          max={to - from}
          step={span.sliderStepMs}
          value={at - from}
          onInput={({ currentTarget }) => onChoose(from + currentTarget.valueAsNumber)}
        />
        <span class="handle" />
        <div class="ticks" aria-hidden="true">
          {ticks.map((tick) => (
            <span key={tick} style={{ left: percent(tick) }}>
              {time.tick(tick)}
            </span>
          ))}
        </div>
      </div>
    </section>
  );
}
