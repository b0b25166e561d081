/** Matches traces, and stores them as a new edition of a data set. */
import { createHash, randomUUID } from "node:crypto";
import type { Position } from "../../../routing/graph/geo.ts";
import { lengthOf, positionOf } from "../../../routing/graph/measure.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { Match, Matcher, TimedSpan } from "../../../routing/matching/matcher.ts";
import { MAX_SNAP_M, offMap } from "../../../routing/search/snap.ts";
import { writeTime } from "../../protocol/values.ts";
import { endOf, startOf } from "../../trips/stretches.ts";
import { LONGEST_TRIP_MS } from "../../trips/timing.ts";
import type { Archive, ImportRecord, Recording } from "./archive.ts";
import type { Trace } from "./contents.ts";
import { tripIdOf } from "./decide.ts";
import type { Run } from "./run.ts";
import { inSlices } from "./slices.ts";

/** About so many segments are stored at a time. */
const SEGMENTS_IN_WRITE = 5000;

export interface RecordingParts {
  graph: RoadGraph;
  matcher: Matcher;
  archive: Archive;
}

/** To OpenStreetMap's own precision. */
const rounded = ([lon, lat]: Position): Position => [Number(lon.toFixed(7)), Number(lat.toFixed(7))];

function whyUnmatched({ fixes }: Trace, graph: RoadGraph): string {
  if (fixes.length < 2) return `has ${fixes.length === 0 ? "no fixes" : "only one fix"}`;
  const { position } = fixes[0];
  if (graph.spatialIndex.roughDistanceM(position) > MAX_SNAP_M)
    return `its first fix ${offMap(graph, position, 0).message}`;
  return "no legal drive passes near any two of its fixes in their order and time";
}

/** A tracker that is never switched off gives one drive, and that is cut into trips that are no longer than any other. */
function* partsOf(spans: TimedSpan[]): Iterable<TimedSpan[]> {
  let part: TimedSpan[] = [];
  for (const span of spans) {
    for (let { enterAt, fromM } = span, more = true; more; fromM = span.toM) {
      const limit = (part.at(0)?.enterAt ?? enterAt) + LONGEST_TRIP_MS;
      more = span.exitAt > limit;
      part.push({ ...span, fromM, enterAt, exitAt: Math.min(span.exitAt, limit) });
      if (!more) break;
      yield part;
      [part, enterAt] = [[], limit];
    }
  }
  yield part;
}

function* recordingsOf(trace: Trace, digest: string, { matchings }: Match, graph: RoadGraph) {
  let generation = 0;
  for (const { confidence, spans: whole } of matchings) {
    for (const spans of partsOf(whole)) {
      const [departAt, arriveAt] = [spans[0].enterAt, spans[spans.length - 1].exitAt];
      const [start, destination] = [startOf(spans), endOf(spans)].map((place) => rounded(positionOf(place, graph)));
      const recording: Omit<Recording, "position"> = {
        id: tripIdOf({ key: trace.id, generation: ++generation }),
        vehicle: trace.vehicle,
        departAt,
        arriveAt,
        segments: spans.map(({ segment }) => graph.idOf(segment)),
        body: {
          trace: trace.id,
          digest,
          start,
          destination,
          confidence,
          spans: spans.map(({ fromM, toM, exitAt }) => [fromM, toM, exitAt - departAt]),
        },
      };
      yield { recording, distanceM: lengthOf(spans) };
    }
  }
}

function* digestOf({ vehicle = "", fixes }: Trace): Generator<void, string> {
  const hash = createHash("sha1").update(vehicle);
  for (const fix of fixes) yield void hash.update(JSON.stringify(fix));
  return hash.digest("base64url");
}

/** Gives the new data set. If no trace matched there is none, and the one before stands. */
export async function record(
  id: string,
  traces: Trace[],
  before: ImportRecord["dataset"],
  run: Run,
  { graph, matcher, archive }: RecordingParts,
): Promise<ImportRecord["dataset"]> {
  const { summary } = run;
  const known = before ? await archive.digests(before.edition) : new Map<string, string>();
  const fixes = (summary.fixes = { total: traces.reduce((sum, trace) => sum + trace.fixes.length, 0), matched: 0 });
  const edition = randomUUID();
  let [trips, distanceM, from, to, next] = [0, 0, Infinity, 0, 0];

  function* matchSome(): Generator<void, Recording[]> {
    const batch: Recording[] = [];
    for (let size = 0; size < SEGMENTS_IN_WRITE && next < traces.length; summary.progress.done++) {
      const trace = traces[next++];
      const match = yield* matcher.stepwise(trace.fixes);
      const digest = yield* digestOf(trace);
      if (match.matchings.length === 0) {
        run.reject({ row: trace.row, id: trace.id, cause: whyUnmatched(trace, graph) });
        continue;
      }
      summary[!known.has(trace.id) ? "created" : known.get(trace.id) === digest ? "unchanged" : "updated"]++;
      known.delete(trace.id);
      for (const matching of match.matchings) fixes.matched += matching.fixes.length;
      for (const { recording, distanceM: metres } of recordingsOf(trace, digest, match, graph)) {
        batch.push({ ...recording, position: ++trips });
        [distanceM, from, to] = [
          distanceM + metres,
          Math.min(from, recording.departAt),
          Math.max(to, recording.arriveAt),
        ];
        size += recording.segments.length;
      }
    }
    return batch;
  }
  while (next < traces.length) {
    const batch = await inSlices(matchSome(), run.signal);
    if (!summary.dryRun) await archive.addRecordings(edition, batch);
  }
  if (trips === 0) return undefined;
  summary.removed = known.size;
  return { id, edition, trips, distanceM: Math.round(distanceM), from: writeTime(from), to: writeTime(to) };
}
