import { Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import { DAY_MS } from "../trips/trip.ts";

/** For a range whose defaults have been filled in, which is why it says what `from` came to. */
export function checkRange(from: number, to: number, mostDays: number): void {
  if (to <= from) throw new Problem("invalid-request", `to: must be after from, ${writeTime(from)}`);
  if (to - from > mostDays * DAY_MS)
    throw new Problem("invalid-request", `to: is over ${mostDays} days after from, ${writeTime(from)}`);
}
