import { z } from "zod";
import type { ProblemDetails } from "./problem.ts";
import { Bbox, Id, suppressed, Time, Timestamp } from "./values.ts";

export const Measure = z.enum(["count", "load", "delay"]);
export type Measure = z.infer<typeof Measure>;

const source = {
  knownAt: Time.optional().describe("Shows what was believed then"),
  dataset: Id.optional().describe("Shows a data set of recorded traces, and not the log"),
};
const hasOneSource = ({ knownAt, dataset }: { knownAt?: number; dataset?: string }) =>
  knownAt === undefined || dataset === undefined;
const TWO_SOURCES = { path: ["knownAt"], error: "a data set has no earlier beliefs" };

export const View = z
  .strictObject({
    id: z.int().min(0).default(0).describe("Comes back in each frame of this view"),
    bbox: Bbox.refine(([, south, , north]) => south <= north, "south must be below north").optional(),
    at: Time.optional().describe("Default: follows the clock"),
    ...source,
    difference: z.boolean().optional().describe("With `knownAt`: the count that happened, less the one believed"),
    measure: Measure.default("count"),
    vehicles: z.int().min(0).max(5000).default(0).describe("The most vehicles to follow, which should suit the zoom"),
    rate: z.number().min(0).max(600).default(0).describe("How many times as fast as a clock the viewer moves `at`"),
  })
  .refine(hasOneSource, TWO_SOURCES)
  .refine(({ difference, knownAt }) => !difference || knownAt !== undefined, {
    path: ["difference"],
    error: "goes only with knownAt",
  })
  .refine(({ difference, measure }) => !difference || measure === "count", {
    path: ["difference"],
    error: "is only of counts",
  });
export type View = z.output<typeof View>;
export type ViewRequest = z.input<typeof View>;

/** What a frame is of. Times are Unix milliseconds. */
export interface FrameHeader {
  view: number;
  at: number;
  /** The CTI of what is shown: with `knownAt`, as it was then. */
  finalUntil: number;
  /** On the whole map. In a difference, those that happened. */
  vehicles: number;
  /** In a difference, the vehicles that were believed to be on the whole map. */
  believed?: number;
  /** For viewers: a segment with fewer vehicles has the value 0, and no vehicle is followed. */
  leastCount?: number;
  /** Changes when the log moves. */
  cursor: string;
  /** Changes when an incident does. */
  incidents: number;
}

export interface ViewerMessages {
  /** Replaces the socket's view. `null` ends it. */
  view(view: ViewRequest | null, acknowledge?: (answer: { error?: ProblemDetails }) => void): void;
}

export interface ViewMessages {
  /** The body is `null` if the picture is as it was. No other frame is sent until this one is acknowledged. */
  frame(header: FrameHeader, body: Uint8Array | ArrayBuffer | null, acknowledge: () => void): void;
  /** The view cannot be shown at present. It is tried again each second. */
  "view-failed"(failure: { view: number; error: ProblemDetails }): void;
}

const MOST_VOLUME_DAYS = 7;

export const VolumeQuery = z
  .strictObject({
    from: Time,
    to: Time,
    stepS: z.coerce.number().int().min(60).multipleOf(60).default(60),
    ...source,
  })
  .refine(hasOneSource, TWO_SOURCES)
  .refine(({ from, to }) => from <= to, { path: ["to"], error: "must not be before from" })
  .refine(({ from, to }) => to - from <= MOST_VOLUME_DAYS * 86_400_000, {
    path: ["to"],
    error: `is over ${MOST_VOLUME_DAYS} days after from`,
  });

export const Volume = z.object({
  ...suppressed,
  from: Timestamp.describe("The instant of the first count: the first whole minute of the range"),
  stepS: z.number(),
  counts: z.array(z.number()).describe("The vehicles on the whole map at each step, up to and including `to`"),
});
export type Volume = z.infer<typeof Volume>;
