import type { SegmentIndex } from "../../routing/graph/roads.ts";
import { readSpeedCsv, timesOf } from "../formats/speed-csv.ts";
import { readTextFile } from "../formats/text-file.ts";
import { Speeds, SpeedsFileQuery, SpeedsRequest, SpeedsTaken } from "../protocol/forecast.ts";
import { Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";
import { FileBytes } from "./upload.ts";

const MOST_SKIPPED = 100;

/** Speeds that others have measured. */
export function speedEndpoints({ atlas, dispatcher, lookout }: Traffic): Endpoint[] {
  const { roads } = atlas;
  const path = "/v1/speeds";

  async function take(times: Map<SegmentIndex, number>, validS: number, dryRun = false) {
    const { now } = dispatcher;
    if (!dryRun) await lookout.measure(times, now, now + validS * 1000);
    return { segments: times.size, until: writeTime(now + validS * 1000) };
  }

  function inForce() {
    const { measuredMs, measuredUntil } = lookout.forecast.knowledge.data;
    const { now } = dispatcher;
    const segments = [...measuredUntil.keys()].filter((segment) => measuredUntil[segment] > now);
    return {
      speeds: segments.map((segment) => ({
        segment: roads.idOf(segment),
        kmh: Math.round((roads.lengthOf(segment) * 36_000) / measuredMs[segment]) / 10,
        until: writeTime(measuredUntil[segment]),
      })),
    };
  }

  return [
    endpoint(
      { method: "post", path, summary: "Give live speeds", body: SpeedsRequest, answer: SpeedsTaken },
      ({ body }) => {
        const times = new Map<SegmentIndex, number>();
        body.speeds.forEach(({ kmh, ...topic }, index) => {
          try {
            for (const segment of atlas.segmentsOf(topic) ?? []) {
              if (!atlas.isRetired(segment))
                times.set(segment, kmh > 0 ? (roads.lengthOf(segment) * 3600) / kmh : Infinity);
            }
          } catch (error) {
            throw error instanceof Problem ? error.within(`speeds[${index}]`) : error;
          }
        });
        return take(times, body.validS);
      },
    ),
    endpoint(
      {
        method: "post",
        path: `${path}/import`,
        summary: "Give live speeds as OSRM's speed CSV",
        query: SpeedsFileQuery,
        body: FileBytes,
        upload: "bytes",
        answer: SpeedsTaken,
      },
      async ({ query: { validS, dryRun }, body }) => {
        const read = await readSpeedCsv(await readTextFile(body, "body", { legacy: true }));
        const placed = timesOf(read.rows, roads);
        const skipped = [...read.skipped, ...placed.skipped].sort((a, b) => a.row - b.row);
        const counts = { rows: read.rows.length + read.skipped.length, skippedRows: skipped.length };
        return {
          ...(await take(placed.times, validS, dryRun)),
          dryRun,
          ...counts,
          skipped: skipped.slice(0, MOST_SKIPPED),
        };
      },
    ),
    endpoint({ method: "get", path, summary: "The live speeds in force", answer: Speeds }, inForce),
    endpoint({ method: "delete", path, summary: "Forget all live speeds", answer: Speeds }, () =>
      lookout.measure(new Map(), dispatcher.now, 0, true).then(inForce),
    ),
  ];
}
