import { useMemo, useRef, useState } from "preact/hooks";
import type { Volume } from "../../../backend/protocol/view.ts";
import { withQuery } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useDesk } from "../desk.ts";
import { CERTAINTIES } from "../moment.ts";
import { figure } from "../wording.ts";
import type { ChosenTime } from "./use-chosen-time.ts";

/** A longer span costs the server more and shows a change less, so it is asked for less often. */
const REFRESHES_PER_SPAN = 1000;
const MOST_TICKS = 12;

function countAt({ from, stepS, counts }: Volume, time: number): number | undefined {
  return counts[Math.round((time - Date.parse(from)) / (stepS * 1000))];
}

/** A line in a box of 100 by 100. */
function outline(volume: Volume | undefined, most: number, from: number, to: number): string {
  if (!volume?.counts.length) return "M0,100";
  const x = (step: number) => (100 * (Date.parse(volume.from) + step * volume.stepS * 1000 - from)) / (to - from);
  const points = volume.counts.map(
    (count, step) => `${x(step).toFixed(2)},${(100 - (96 * count) / Math.max(1, most)).toFixed(1)}`,
  );
  return `M${(x(0) - 1).toFixed(2)},110 V${points[0].split(",")[1]} L${points.join(" ")} h1 V110`;
}

interface Props {
  chosen: ChosenTime;
  /** While playing, it is ahead of the desk's. */
  at: number;
  valueText: string;
  /** A new value refreshes the chart at once. */
  writes: number;
}

/** The slider, over a chart of the vehicles on the whole map. In a replay it has a second handle, for the belief. */
export function Track({ chosen, at, valueText, writes }: Props) {
  const { time, clock } = useDesk();
  const { moment, span, source, knownAt, difference, setAt, setReplay } = chosen;
  const { from, to, now, finalUntil } = moment;
  const [pointedAt, pointAt] = useState<number>();
  const dragging = useRef(false);

  const pathOf = (name: object) => withQuery("/v1/occupancy/volume", { from, to, stepS: span.chartStepS, ...name });
  const refresh = { everyMs: (to - from) / REFRESHES_PER_SPAN, version: writes };
  const shown = useAnswer<Volume>(pathOf(source), refresh).answer;
  const other = useAnswer<Volume>(knownAt === undefined ? undefined : pathOf({}), refresh).answer;
  const happened = knownAt === undefined ? undefined : other;
  const chart = useMemo(() => {
    const most = Math.max(0, ...(shown?.counts ?? []), ...(happened?.counts ?? []));
    return { most, shown: outline(shown, most, from, to), happened: outline(happened, most, from, to) };
  }, [shown, happened, from, to]);
  const ticks = useMemo(() => time.ticks(from, to, MOST_TICKS), [time, from, to]);
  const percent = (instant: number) => `${Math.min(100, Math.max(0, ((instant - from) / (to - from)) * 100))}%`;
  const isInside = (instant: number) => from <= instant && instant <= to;

  // A whole drag, or a run of key presses, is one step of the back button.
  const slider = (value: number, set: (instant: number, options: { step: boolean }) => void) => ({
    min: 0,
    max: to - from,
    step: span.sliderStepMs,
    value: value - from,
    onInput({ currentTarget }: { currentTarget: HTMLInputElement }) {
      set(from + currentTarget.valueAsNumber, { step: !dragging.current });
      dragging.current = true;
    },
    onPointerDown: () => (dragging.current = false),
    onBlur: () => (dragging.current = false),
  });
  const point = ({ currentTarget, clientX, buttons, pointerType }: PointerEvent) => {
    const { left, width } = (currentTarget as HTMLElement).getBoundingClientRect();
    pointAt(buttons || pointerType !== "mouse" ? undefined : from + ((clientX - left) / width) * (to - from));
  };
  const pointedCount = pointedAt !== undefined && shown ? countAt(shown, pointedAt) : undefined;

  return (
    <div
      class="track"
      style={{ "--final-until": percent(finalUntil), "--now": percent(now) }}
      onPointerMove={point}
      onPointerLeave={() => pointAt(undefined)}
    >
      {Object.keys(CERTAINTIES).map((part) => (
        <svg key={part} class={part} viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <path d={chart.shown} />
        </svg>
      ))}
      {happened && (
        <svg class="happened" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <path d={chart.happened} />
        </svg>
      )}
      <span class="most">
        {!shown ? "Counting…" : chart.most > 0 ? `Peak ${figure(chart.most)} on the road` : "No traffic in this range"}
        {happened && chart.most > 0 && " · dotted: what happened"}
      </span>
      {isInside(clock.now) && <span class="now" style={{ left: percent(clock.now) }} />}
      <input type="range" aria-label="Time shown" aria-valuetext={valueText} {...slider(at, setAt)} />
      <span class="handle" style={{ left: percent(at) }} />
      {knownAt !== undefined && isInside(knownAt) && (
        <>
          <input
            type="range"
            class="belief"
            aria-label="Believed at"
            aria-valuetext={time.second(knownAt)}
            {...slider(knownAt, (instant, options) => setReplay(Math.min(instant, clock.now), difference, options))}
          />
          <span class="handle belief" style={{ left: percent(knownAt) }} />
        </>
      )}
      {pointedAt !== undefined && (
        <span class="pointed" style={{ "--at": percent(pointedAt) }} aria-hidden="true">
          {time.minute(pointedAt)}
          {pointedCount !== undefined && ` · ${figure(pointedCount)}`}
        </span>
      )}
      <div class="ticks" aria-hidden="true">
        {ticks.map((tick) => (
          <span key={tick} style={{ "--at": percent(tick) }}>
            {time.tick(tick)}
          </span>
        ))}
      </div>
    </div>
  );
}
