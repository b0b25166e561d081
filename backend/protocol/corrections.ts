import { z } from "zod";
import { IncidentRequest } from "./incidents.ts";
import { Id, Name, Position, Timestamp } from "./values.ts";

export const Direction = z
  .enum(["one-way", "reversed", "two-way"])
  .describe("Traffic runs only as the segments do, only against them, or both ways");
export type Direction = z.infer<typeof Direction>;

const Settings = z.strictObject({
  lanes: z.number().int().min(1).max(12).describe("In each segment's own direction"),
  kmh: z.number().min(3).max(200).describe("The speed on the empty road"),
  capacityVph: z.number().min(30).max(30_000).describe("What each segment's exit lets through, on all its lanes"),
  greenShare: z
    .number()
    .min(0.05)
    .max(1)
    .describe("For the segments that end at a signal. If none does, each gets one. 1: there is no signal"),
  direction: Direction,
});
export type Settings = Partial<z.infer<typeof Settings>>;
export const SETTINGS = Settings.keyof().options;

const Where = IncidentRequest.pick({ segments: true, road: true, geometry: true, heading: true, bothDirections: true });
const BannedTurn = z
  .strictObject({ from: Name, to: Name })
  .describe("Two segments, the one ending where the other begins");
const Description = z.string().max(1000);

export const CorrectionRequest = z.strictObject({
  id: Id.optional(),
  description: Description.optional(),
  ...Where.shape,
  ...Settings.partial().shape,
  bannedTurn: BannedTurn.optional(),
});
export type CorrectionRequest = z.output<typeof CorrectionRequest>;

export const CorrectionEdit = z
  .strictObject({
    description: Description.nullish(),
    ...Where.shape,
    lanes: Settings.shape.lanes.nullish(),
    kmh: Settings.shape.kmh.nullish(),
    capacityVph: Settings.shape.capacityVph.nullish(),
    greenShare: Settings.shape.greenShare.nullish(),
    direction: Direction.nullish(),
    bannedTurn: BannedTurn.optional(),
  })
  .describe("A place replaces the old one whole, and null gives a figure back to the map");
export type CorrectionEdit = z.output<typeof CorrectionEdit>;

export const Fit = z
  .enum(["exact", "moved", "partial", "lost"])
  .describe("Whether the present map has its roads: by id, by shape, only some of them, or none");
export type Fit = z.infer<typeof Fit>;

export const Correction = z.object({
  id: z.string(),
  revision: z.number(),
  knownAt: Timestamp.describe("When this revision was made"),
  description: z.string().optional(),
  ...Settings.partial().shape,
  bannedTurn: BannedTurn.optional(),
  fit: Fit,
  segments: z.array(z.string()).describe("Where it is on the present map"),
  unmapped: z.array(z.string()).optional().describe("Segments of an older map on which it no longer acts"),
  roads: z.array(z.string()),
  geometry: z.object({ type: z.literal("MultiLineString"), coordinates: z.array(z.array(Position)) }),
});
export type Correction = z.infer<typeof Correction>;

export const CorrectionsQuery = z.strictObject({
  segment: Name.optional().describe("Those on this segment, in either direction"),
  road: Name.optional(),
  fit: Fit.optional(),
});

export const CorrectionList = z.object({ corrections: z.array(Correction).describe("The last changed is last") });
export type CorrectionList = z.infer<typeof CorrectionList>;
