/** A detector as users see it: where it is, and whether it can be believed. */
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { Detector, Reading, ReadingFault } from "../../protocol/detectors.ts";
import { writeTime } from "../../protocol/values.ts";
import { HOUR_MS, MINUTE_MS } from "../../trips/trip.ts";
import { faultsOf, vphOf } from "./faults.ts";
import type { Post } from "./posts.ts";
import type { Count } from "./reading-book.ts";

/** It is silent after missing this many readings, and no sooner than this. */
const [MISSED, LEAST_SILENCE_MS] = [3, 15 * MINUTE_MS];
const NEW_FOR_MS = HOUR_MS;

type Faults = (ReadingFault | undefined)[];

function spanOf(ms: number): string {
  return ms < 2 * HOUR_MS ? `${Math.round(ms / MINUTE_MS)} min` : `${Math.round(ms / HOUR_MS)} h`;
}

export function readingOf(reading: Count, fault: ReadingFault | undefined): Reading {
  const { start, end, count, kmh = null } = reading;
  return {
    start: writeTime(start),
    end: writeTime(end),
    count,
    vph: Math.round(vphOf(reading)),
    kmh,
    fault: fault ?? null,
  };
}

function healthOf({ detector, lost }: Post, counts: Count[], faults: Faults, now: number) {
  const told = (status: Detector["status"], cause: string | null = null) => ({ status, dead: cause !== null, cause });
  const [last, fault] = [counts.at(-1), faults.at(-1)];
  if (lost) return told("off-map", `This map has no place for it (${lost}).`);
  if (!last)
    return now - detector.registeredAt < NEW_FOR_MS
      ? told("new")
      : told("silent", "It has no readings from the last two days.");
  if (now - last.end > Math.max(LEAST_SILENCE_MS, MISSED * (last.end - last.start)))
    return told("silent", `Its last reading ended ${spanOf(now - last.end)} ago.`);
  if (!fault) return told("working");
  if (fault === "impossible") {
    const speed = last.kmh === undefined ? "" : ` at ${last.kmh} km/h`;
    return told(
      fault,
      `It counted ${last.count} vehicles in ${spanOf(last.end - last.start)}${speed}, which cannot be.`,
    );
  }
  const first = counts[counts.findLastIndex(({ count }) => count !== last.count) + 1];
  const counted = fault === "stuck" ? `exactly ${last.count} in every interval` : "nothing";
  return told(fault, `It has counted ${counted} for ${spanOf(last.end - first.start)}.`);
}

export function describePost(post: Post, counts: Count[], graph: RoadGraph, now: number): Detector {
  const { serial, registeredAt, ...given } = post.detector;
  const { placing } = post;
  const [faults, last] = [faultsOf(counts, post.spot), counts.at(-1)];
  return {
    ...given,
    segment: placing ? graph.idOf(placing.segment) : null,
    exitSegment: placing?.exit === undefined ? undefined : graph.idOf(placing.exit),
    road: placing ? graph.nameOf(placing.segment) : null,
    distanceM: placing ? Math.round(placing.distanceM) : null,
    ...healthOf(post, counts, faults, now),
    latest: last ? readingOf(last, faults.at(-1)) : null,
  };
}
