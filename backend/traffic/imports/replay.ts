import type { CountRow } from "../../stream/count.ts";
import type { DatasetTripsQuery } from "../../protocol/imports.ts";
import { Problem } from "../../protocol/problem.ts";
import { OFF_ROAD, Plan } from "../../trips/plan.ts";
import type { Stretch } from "../../trips/stretches.ts";
import type { Trip } from "../../trips/trip.ts";
import type { Atlas } from "../atlas.ts";
import type { Extent } from "../occupancy.ts";
import { Stays } from "../stays.ts";
import type { Archive, Recording, RecordingSelection } from "./archive.ts";
import { inSlices } from "./slices.ts";

export interface RecordedTrip {
  trip: Trip;
  confidence: number;
}

/** A segment that the present map lacks is a gap in the drive. */
function planOf({ departAt, segments, body }: Recording, atlas: Atlas): Plan | undefined {
  const drive: Stretch[] = [];
  body.spans.forEach(([fromM, toM, exitMs], i) => {
    const segment = atlas.roads.indexOf(segments[i]);
    if (segment === undefined) return;
    const [enterAt, lengthM] = [departAt + (i > 0 ? body.spans[i - 1][2] : 0), atlas.lengthOf(segment)];
    const broken = drive.length > 0 && atlas.idOf(drive[drive.length - 1].segment) !== segments[i - 1];
    drive.push({
      segment,
      fromM: Math.min(fromM, lengthM),
      toM: Math.min(toM, lengthM),
      enterAt,
      exitAt: departAt + exitMs,
      broken,
    });
  });
  return drive.length > 0 ? Plan.of(drive, atlas) : undefined;
}

function tripOf(
  { id, vehicle, departAt, arriveAt, body: { start, destination, digest } }: Recording,
  plan: Plan,
): Trip {
  return {
    id,
    revision: 1,
    reason: "arrived",
    ended: "arrived",
    knownAt: arriveAt,
    effectiveAt: departAt,
    declaration: digest,
    controls: {
      vehicle: vehicle ? { id: vehicle } : undefined,
      start,
      destination,
      via: [],
      policy: "fastest",
      speed: { model: "forecast" },
    },
    plan,
  };
}

const replaced = () => new Problem("unavailable", "dataset: was replaced meanwhile; ask again");

/** Answers from one data set the questions that `Occupancy` and `TripFinder` answer from the log. */
export class Replay {
  /** Its last arrival, or the present if that is later. Nothing in a data set is still to come. */
  readonly finalUntil: number;
  readonly #edition: () => string;
  readonly #firstEdition: string;
  readonly #archive: Archive;
  readonly #atlas: Atlas;

  /** `edition` gives the present one, which a repeat of the import changes. */
  constructor(edition: () => string, finalUntil: number, archive: Archive, atlas: Atlas) {
    this.finalUntil = finalUntil;
    this.#edition = edition;
    this.#firstEdition = edition();
    this.#archive = archive;
    this.#atlas = atlas;
  }

  async at(time: number, extent: Extent): Promise<Int32Array> {
    const counts = new Int32Array(this.#atlas.segmentCount);
    for await (const { plan } of this.#select({ from: time, to: time }, extent)) {
      const segment = plan.segmentAt(time);
      if (segment !== OFF_ROAD) counts[segment]++;
    }
    return counts;
  }

  async during(from: number, to: number, extent: Extent): Promise<CountRow[]> {
    const stays = new Stays(from, to);
    for await (const { plan } of this.#select({ from, to }, extent)) stays.add(plan.bookings(extent));
    return stays.count();
  }

  /** The trips under way during `[from, to]`. It fails if the data set has been replaced since this was made. */
  async *trips(from: number, to: number, extent: Extent): AsyncIterable<Trip> {
    if (this.#edition() !== this.#firstEdition) throw replaced();
    for await (const { recording, plan } of this.#select({ from, to }, extent)) yield tripOf(recording, plan);
  }

  /** Changes when the import is repeated. */
  get edition(): string {
    return this.#edition();
  }

  /** Visits each plan that is under way during `[from, to]`. */
  async visitPlans(from: number, to: number, extent: Extent, visit: (plan: Plan) => void): Promise<void> {
    for await (const { plan } of this.#select({ from, to }, extent)) visit(plan);
  }

  async list(query: DatasetTripsQuery): Promise<{ cursor: string; trips: RecordedTrip[] }> {
    const { at, id, vehicle, after = 0, limit } = query;
    const { from = at ?? 0, to = at === undefined ? Number.MAX_SAFE_INTEGER : at + 1 } = query;
    const extent = this.#atlas.segmentsOf(query);
    const trips: RecordedTrip[] = [];
    let reached = after;
    for await (const { recording, plan } of this.#select({ after, from, to, id, vehicle }, extent)) {
      reached = recording.position;
      if (!plan.bookings(extent).some(({ enterAt, exitAt }) => enterAt < to && exitAt > from)) continue;
      if (trips.push({ trip: tripOf(recording, plan), confidence: recording.body.confidence }) === limit) break;
    }
    return { cursor: String(reached), trips };
  }

  async *#select(
    selection: Partial<RecordingSelection>,
    extent: Extent,
  ): AsyncIterable<{ recording: Recording; plan: Plan }> {
    const [atlas, edition] = [this.#atlas, this.#edition()];
    const segments = extent && [...extent].map((segment) => atlas.idOf(segment));
    function* planned(page: Recording[]) {
      const found = [];
      for (const recording of page) {
        const plan = planOf(recording, atlas);
        if (plan) found.push({ recording, plan });
        yield;
      }
      return found;
    }
    for await (const page of this.#archive.recordings({ after: 0, ...selection, edition, segments })) {
      if (this.#edition() !== edition) throw replaced();
      yield* await inSlices(planned(page));
    }
  }
}
