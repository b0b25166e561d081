import type { TravelTimes } from "../../protocol/corridors.ts";
import { writeTime } from "../../protocol/values.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import { rounded, Steps, writeRange } from "../insight/steps.ts";
import type { Viewpoint } from "../insight/viewpoint.ts";
import type { Layout } from "./layout.ts";
import { SpeedGrid } from "./speed-grid.ts";

/** The last vehicle is still on its way when the range ends, so the grid goes on, by more if it proves too short. */
const OVERRUNS_MS = [15 * MINUTE_MS, HOUR_MS, 4 * HOUR_MS];

/** An imagined vehicle, which meets each leg as it is when it gets there. It stops at one that is closed. */
function driveFrom(start: number, layout: Layout, grid: SpeedGrid, { forecast }: Viewpoint) {
  let [end, measuredM] = [start, 0];
  for (const [leg, { lengthM }] of layout.legs.entries()) {
    if (grid.isClosed(leg, end)) return { start, end, measuredM: 0, closed: true as const };
    const travelMs = grid.travelMs(leg, grid.steps.stepAt(end));
    if (travelMs !== undefined) measuredM += lengthM;
    end += (travelMs ?? layout.freeFlowMsOf(leg)) + layout.junctionMsOf(leg, forecast);
  }
  return { start, end, measuredM };
}

async function drivesOf(layout: Layout, steps: Steps, view: Viewpoint, attempt = 0) {
  const to = steps.to + OVERRUNS_MS[attempt] + layout.freeFlowMs(view.forecast);
  // In whole steps, so that a step has the same speeds whatever range it is asked for in.
  const longer = new Steps(
    { from: steps.from, to: steps.startOf(Math.ceil((to - steps.from) / steps.stepMs)) },
    steps.stepMs,
  );
  const grid = await SpeedGrid.survey(layout, longer, view);
  const drives = steps.map((step) => driveFrom(steps.startOf(step), layout, grid, view));
  const isEnough = attempt === OVERRUNS_MS.length - 1 || drives.every(({ end }) => end <= longer.to);
  if (!isEnough) return drivesOf(layout, steps, view, attempt + 1);
  // A drive is as uncertain as the last step that it reaches.
  return drives.map((drive) => ({ ...drive, certainty: view.certaintyOf(longer.endOf(longer.stepAt(drive.end)) - 1) }));
}

export async function travelTimes(layout: Layout, steps: Steps, view: Viewpoint): Promise<TravelTimes> {
  return {
    ...writeRange(steps, view),
    leastCount: view.leastCount,
    stepS: steps.stepMs / 1000,
    freeFlowS: rounded(layout.freeFlowMs(view.forecast) / 1000, 1),
    steps: (await drivesOf(layout, steps, view)).map(({ start, end, measuredM, closed, certainty }) => ({
      start: writeTime(start),
      certainty,
      travelS: measuredM > 0 ? rounded((end - start) / 1000, 1) : null,
      measuredShare: rounded(measuredM / layout.lengthM, 2),
      closed,
    })),
  };
}
