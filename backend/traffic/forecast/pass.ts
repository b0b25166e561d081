import type { MapEdits } from "../../../routing/graph/edits.ts";
import type { RoadGraph } from "../../../routing/graph/road-graph.ts";
import type { Jam, Prices } from "../../../routing/search/routes.ts";
import { Loader, type BackgroundInput } from "../background/loader.ts";
import type { LoadingData } from "../background/loading.ts";
import { tailbacksOf } from "../background/tailbacks.ts";
import type { Incident } from "../incidents/incident.ts";
import { Conditions } from "./conditions.ts";
import { courseOf, drivesOf, type Booked, type Course } from "./course.ts";
import { Exits } from "./exits.ts";
import { Expected } from "./expected.ts";
import { Knowledge, type KnowledgeData } from "./knowledge.ts";
import { guideOf, LARGE_MAP, pricesOf } from "./guide.ts";
import { jamsOf } from "./jams.ts";
import { LaterHours, type LaterHour } from "./later-hours.ts";
import { Queues } from "./queues.ts";
import { Restrictions } from "./restrictions.ts";
import { settle } from "./settle.ts";
import { Timetable, type TimetableData } from "./timetable.ts";

export interface PassRequest {
  now: number;
  /** The trips that have changed since the last pass, by id. One that is gone has no plan. */
  changes: [string, Booked | undefined][];
  knowledge: KnowledgeData;
  incidents: readonly Incident[];
  /** The roads have changed under the last pass, so that it is no guide to this one. */
  afresh: boolean;
  /** The engine forgets the trips that it was told of before. */
  anew?: boolean;
  /** What corrections make of the map. When that changes, the pass is `anew`. */
  edits?: MapEdits;
  /** The engine is told only of the trips that leave before this time. Default: of all. */
  reach?: number;
  /** An hour beyond that, to be simulated again. */
  later?: LaterHour;
  background?: BackgroundInput;
}

export interface PassResult {
  timetable: TimetableData;
  /** The trips that are under way or still to come. One that is only expected has an empty id. The arrays below are in this order. */
  ids: string[];
  /** When each arrives in the simulation, or NaN if it never does. */
  arriveAt: Float64Array;
  queuedMs: Float32Array;
  /** By segment, to guide searches. */
  guide?: Float32Array;
  /** With it, to guide those that count the harm to others. */
  prices?: Prices;
  background?: LoadingData;
  /** To guide the searches that leave later. */
  jams?: Jam[];
  /** Of the roads that it was made for. */
  edition?: string;
}

/** Computes forecasts, in this thread or in another. Passes are asked for one at a time. */
export interface Engine {
  pass(request: PassRequest): PassResult | Promise<PassResult>;
}

/** For a copy of the forecast in another thread. */
export const NO_PASSES: Engine = { pass: () => Promise.reject(new Error("This forecast is only read")) };

export interface EngineOptions {
  /** No trips are expected beyond those that it is told of. */
  declaredOnly?: boolean;
  /** Called whenever a pass has just let go of much memory. */
  betweenSteps?: () => void;
  /** Engines on the same roads can share one, and route the matrix once. */
  loaderFor?: (graph: RoadGraph) => Loader;
}

/** Keeps its own copy of the plans, so that a pass is sent only what has changed. */
export class LocalEngine implements Engine {
  readonly #graph: RoadGraph;
  readonly #exits: Exits;
  readonly #courses = new Map<string, Course>();
  readonly #expected = new Expected();
  readonly #later = new LaterHours();
  #loader?: Loader;
  readonly #loaderFor: (graph: RoadGraph) => Loader;
  readonly #declaredOnly: boolean;
  readonly #betweenSteps: () => void;
  #last = Timetable.empty();

  constructor(graph: RoadGraph, options: EngineOptions = {}) {
    const { declaredOnly = false, betweenSteps = () => {}, loaderFor = () => new Loader(graph) } = options;
    this.#loaderFor = loaderFor;
    this.#betweenSteps = betweenSteps;
    this.#declaredOnly = declaredOnly;
    this.#graph = graph;
    this.#exits = new Exits(graph);
  }

  pass(request: PassRequest): PassResult {
    const { now, changes, knowledge, incidents, afresh, anew, reach = Infinity, later } = request;
    const graph = this.#graph;
    if (anew) this.#courses.clear();
    for (const [id, booked] of changes) {
      const earlier = booked ? drivesOf(booked).flatMap((drive) => courseOf(drive, graph, this.#exits) ?? []) : [];
      const course = earlier.shift();
      // A round's earlier drives go by names that no trip has. They are counted from its end, so those over leave no hole.
      for (let back = 0; this.#courses.delete(`${id}\n${back}`);) back++;
      earlier.forEach((drive, back) => this.#courses.set(`${id}\n${back}`, drive));
      if (course) this.#courses.set(id, course);
      else this.#courses.delete(id);
      if (course && booked?.unannounced && !this.#declaredOnly) this.#expected.add(course);
    }
    for (const [id, { arriveAt }] of this.#courses) if (arriveAt <= now) this.#courses.delete(id);
    // The ids settle ties, so that the order in which the trips were heard of does not matter.
    const ordered = [...this.#courses, ...this.#expected.coursesAfter(now).map((course) => ["", course] as const)].sort(
      ([a, one], [b, other]) => one.parkedUntil - other.parkedUntil || Number(a > b) - Number(a < b),
    );

    const background = this.#backgroundOf(request);
    const conditions = new Conditions(
      graph,
      new Knowledge(graph, knowledge),
      new Restrictions(graph, incidents),
      background,
    );
    if (later) this.#later.simulate(later, this.#exits, conditions);
    this.#betweenSteps();
    const courses = ordered.map(([, course]) => course);
    const { tallies, arriveAt, queuedMs } = new Queues(courses, this.#exits, conditions, now).run();
    this.#last = settle(tallies, this.#last, { now, weight: conditions.weight, afresh });
    this.#betweenSteps();
    const guide = guideOf(this.#last, conditions, now);
    const timetable = this.#last.copy();
    this.#later.addTo(timetable, reach, now);
    const jams = graph.segmentCount < LARGE_MAP ? [] : jamsOf(timetable, graph, now);
    return {
      timetable,
      ids: ordered.map(([id]) => id),
      arriveAt,
      queuedMs,
      guide,
      prices: guide && pricesOf(this.#last, now),
      jams,
      background,
      edition: graph.edition,
    };
  }

  #backgroundOf({ background, incidents, knowledge, now }: PassRequest): LoadingData | undefined {
    if (!background) return (this.#loader = undefined);
    const loaded = (this.#loader ??= this.#loaderFor(this.#graph)).load(background, incidents, now);
    return { ...loaded, tailbacks: tailbacksOf(background.slow, knowledge, this.#graph, now) };
  }
}
