import { MINUTE_MS } from "../../trips/trip.ts";
import { FLOW, QUEUE_MS, SERVICE_MS, type Cell, type Timetable } from "./timetable.ts";

/** Beyond this load the chain of vehicles that one more holds up is not taken to grow: those far behind will adapt. */
const FULLEST = 0.8;
/** Below this load nobody is close enough behind to be held up. */
const QUIET = 0.1;
const HARM_QUEUE = 0.5;
const HARM_LOAD = 0.5;

/** A vehicle holds up all that follow it before the queue next empties: in a steady queue, load / (1 - load) of them. */
export function harmIn({ values }: Timetable, cell: Cell, holdUpMs: number): number {
  const serviceMs = values[cell + SERVICE_MS];
  const load = Math.min(FULLEST, (values[cell + FLOW] * serviceMs) / MINUTE_MS);
  if (load < QUIET) return 0;
  return (HARM_LOAD * serviceMs * load) / (1 - load) + HARM_QUEUE * (values[cell + QUEUE_MS] + holdUpMs);
}
