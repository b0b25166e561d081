import { useDesk, useUrlState } from "../desk.ts";
import { HOUR_MS, MINUTE_MS } from "../wording.ts";

export const QUARTER_MS = 15 * MINUTE_MS;
export const LENGTHS = { quarter: "15 min", hour: "1 hour" };

export interface Period {
  from: number;
  to: number;
}

/** Live, it ends with the last whole quarter of an hour, which detectors have had time to count. Else it holds the chosen time. */
export function usePeriod() {
  const { at, moment } = useDesk();
  const [written, write] = useUrlState("flows-over");
  const length: keyof typeof LENGTHS = written === "hour" ? "hour" : "quarter";
  const to = Math.floor(at / QUARTER_MS) * QUARTER_MS + (moment.live ? 0 : QUARTER_MS);
  return {
    period: { from: to - (length === "hour" ? HOUR_MS : QUARTER_MS), to },
    length,
    setLength: (chosen: keyof typeof LENGTHS) => write(chosen === "hour" ? chosen : undefined),
  };
}
