import type { TravelTimes } from "../../protocol/corridors.ts";
import { writeTime } from "../../protocol/values.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import { rounded, Steps, writeRange } from "../insight/steps.ts";
import type { Viewpoint } from "../insight/viewpoint.ts";
import type { Layout } from "./layout.ts";
import { SpeedGrid } from "./speed-grid.ts";

/** The last vehicle is still on its way when the range ends, so the grid goes on by this and by twice free flow. */
const OVERRUN_MS = 15 * MINUTE_MS;

/** Each time is that of an imagined vehicle, which meets every leg as it is when it gets there. */
export async function travelTimes(layout: Layout, steps: Steps, view: Viewpoint): Promise<TravelTimes> {
  const freeFlowMs = layout.freeFlowMs(view.forecast);
  const longer = new Steps({ from: steps.from, to: steps.to + OVERRUN_MS + 2 * freeFlowMs }, steps.stepMs);
  const grid = await SpeedGrid.survey(layout, longer, view);
  const junctionsMs = layout.legs.map((_, leg) => layout.junctionMsOf(leg, view.forecast));

  function driveFrom(start: number) {
    let [time, measuredM] = [start, 0];
    for (const [leg, { lengthM }] of layout.legs.entries()) {
      if (grid.isClosed(leg, time)) return { travelS: null, measuredShare: 0, closed: true as const };
      const travelMs = grid.travelMs(leg, longer.stepAt(time));
      if (travelMs !== undefined) measuredM += lengthM;
      time += (travelMs ?? layout.freeFlowMsOf(leg)) + junctionsMs[leg];
    }
    const travelS = measuredM > 0 ? rounded((time - start) / 1000, 1) : null;
    return { travelS, measuredShare: rounded(measuredM / layout.lengthM, 2) };
  }

  return {
    ...writeRange(steps, view),
    stepS: steps.stepMs / 1000,
    freeFlowS: rounded(freeFlowMs / 1000, 1),
    steps: steps.map((step) => {
      const start = steps.startOf(step);
      const drive = driveFrom(start);
      // It is as uncertain as the last step that the vehicle drives in.
      const lastStep = longer.stepAt(start + 1000 * (drive.travelS ?? 0));
      return { start: writeTime(start), certainty: view.certaintyOf(longer.endOf(lastStep) - 1), ...drive };
    }),
  };
}
