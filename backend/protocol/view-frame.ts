/** The body of a frame: a Protocol Buffers message, which travels deflated. The page uses this file too, so it has no zod. */
import { PbfReader, PbfWriter } from "pbf";

/** A place on a segment is so many of these parts of the way along it. */
export const SEGMENT_PARTS = 255;
/** A leg's time is counted in these. */
export const LEG_TICK_MS = 100;

export interface FrameBody {
  /** Every segment not listed is 0. Otherwise it is as it was. */
  whole: boolean;
  /** Indexes into `/v1/map/segments` and, after those, `/v1/map/retired` and `/v1/map/opened`, rising. */
  segments: number[];
  values: number[];
  /** One vehicle in so many is followed, or 0 if none is. */
  oneIn: number;
  /** How many legs each followed vehicle has. They follow on from each other, from the frame's instant. */
  legCounts: number[];
  /** Four numbers a leg: the segment, where on it the leg begins and ends, and how long it lasts. */
  legs: number[];
}

export function writeFrame({ whole, segments, values, oneIn, legCounts, legs }: FrameBody): Uint8Array {
  const writer = new PbfWriter();
  writer.writeBooleanField(1, whole);
  writer.writePackedVarint(
    2,
    segments.map((segment, index) => segment - (index > 0 ? segments[index - 1] : 0)),
  );
  writer.writePackedSVarint(3, values);
  writer.writeVarintField(4, oneIn);
  writer.writePackedVarint(5, legCounts);
  writer.writePackedVarint(6, legs);
  return writer.finish();
}

export function readFrame(bytes: Uint8Array): FrameBody {
  const body: FrameBody = { whole: false, segments: [], values: [], oneIn: 0, legCounts: [], legs: [] };
  new PbfReader(bytes).readFields((field, _, reader) => {
    if (field === 1) body.whole = reader.readBoolean();
    else if (field === 2) reader.readPackedVarint(body.segments);
    else if (field === 3) reader.readPackedSVarint(body.values);
    else if (field === 4) body.oneIn = reader.readVarint();
    else if (field === 5) reader.readPackedVarint(body.legCounts);
    else if (field === 6) reader.readPackedVarint(body.legs);
  }, body);
  for (let index = 1; index < body.segments.length; index++) body.segments[index] += body.segments[index - 1];
  return body;
}

/** Brings each segment's value up to date. */
export function foldFrame(held: Int16Array, { whole, segments, values }: FrameBody): void {
  if (whole) held.fill(0);
  for (let index = 0; index < segments.length; index++) held[segments[index]] = values[index];
}
