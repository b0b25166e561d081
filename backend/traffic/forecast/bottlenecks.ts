import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import { segmentsEntering } from "../../../routing/graph/network.ts";
import type { Survey } from "./survey.ts";
import type { Minute } from "./timetable.ts";

/** A segment is jammed for a vehicle that loses more than this on it. */
export const JAMMED_MS = 15_000;

export interface Bottleneck {
  /** The one where most time is lost comes first. */
  segments: SegmentIndex[];
  lostMs: number;
  peakMs: number;
  peak: Minute;
  first: Minute;
  last: Minute;
}

/** The jams of a span of time, the costliest first. A queue that fills several segments is one jam. */
export async function bottlenecksOf(
  survey: Pick<Survey, "visitDelays">,
  graph: RoadGraph,
  from: number,
  to: number,
): Promise<Bottleneck[]> {
  const jammed = new Map<SegmentIndex, Bottleneck>();
  await survey.visitDelays(from, to, (segment, minute, vehicles, delayMs) => {
    if (delayMs <= JAMMED_MS || vehicles === 0) return;
    const own = {
      segments: [segment],
      lostMs: vehicles * delayMs,
      peakMs: delayMs,
      peak: minute,
      first: minute,
      last: minute,
    };
    const earlier = jammed.get(segment);
    jammed.set(segment, earlier ? { ...joined(earlier, own), segments: own.segments } : own);
  });

  const costliestFirst = (a: Bottleneck, b: Bottleneck) => b.lostMs - a.lostMs || a.segments[0] - b.segments[0];
  const bottlenecks: Bottleneck[] = [];
  for (let jam of [...jammed.values()].sort(costliestFirst)) {
    if (!jammed.delete(jam.segments[0])) continue;
    for (let index = 0; index < jam.segments.length; index++) {
      for (const neighbour of queueingWith(jam.segments[index], graph)) {
        const other = jammed.get(neighbour);
        if (!other || other.first > jam.last || other.last < jam.first) continue;
        jammed.delete(neighbour);
        jam = joined(jam, other);
      }
    }
    bottlenecks.push(jam);
  }
  return bottlenecks.sort(costliestFirst);
}

function joined(one: Bottleneck, other: Bottleneck): Bottleneck {
  const { peakMs, peak } = other.peakMs > one.peakMs ? other : one;
  const [first, last] = [Math.min(one.first, other.first), Math.max(one.last, other.last)];
  return {
    segments: [...one.segments, ...other.segments],
    lostMs: one.lostMs + other.lostMs,
    peakMs,
    peak,
    first,
    last,
  };
}

/** All that lead into a segment, and the way on along the same road. */
function queueingWith(segment: SegmentIndex, graph: RoadGraph): SegmentIndex[] {
  const ahead = graph.leavingEndOf(segment).filter((next) => graph.nameOf(next) === graph.nameOf(segment));
  return [...segmentsEntering(graph.tables, graph.tailOf(segment)), ...ahead].filter(
    (other) => other !== graph.oppositeOf(segment),
  );
}
