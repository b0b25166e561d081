import type { MapEdits } from "../../../routing/graph/edits.ts";
import type { RouteFinder } from "../../../routing/search/routes.ts";
import type { Intent } from "../../protocol/trips.ts";
import { heedCorrections } from "../../trips/corrected.ts";
import { declare } from "../../trips/declare.ts";
import { reconsider } from "../../trips/reconsider.ts";
import type { Situation } from "../../trips/situation.ts";
import type { Trip } from "../../trips/trip.ts";
import type { Atlas } from "../atlas.ts";
import type { BackgroundInput } from "../background/loader.ts";
import type { Correction } from "../corrections/correction.ts";
import { tripsCorrected } from "../corrections/disturbed.ts";
import { Forecast } from "../forecast/forecast.ts";
import { Knowledge, type KnowledgeData } from "../forecast/knowledge.ts";
import type { EngineOptions, PassResult } from "../forecast/pass.ts";
import { RenewingEngine } from "../forecast/renewing-engine.ts";
import { disturbedBy, Review } from "../forecast/review.ts";
import type { Incident } from "../incidents/incident.ts";

/** The live state, as plain data that can be posted to a worker. */
export interface Snapshot {
  now: number;
  cti: number;
  trips: Trip[];
  incidents: Incident[];
  knowledge: KnowledgeData;
  background?: BackgroundInput;
  /** The background never ends, so one hour of it is compared: from this time. Default: now. */
  backgroundFrom?: number;
  /** The corrections, and what they make of the map. */
  corrections?: Correction[];
  edits?: MapEdits;
}

/** How many times the drivers get to react to a new forecast before it is read. */
const ROUNDS = 3;

const byId = (incidents: readonly Incident[]) => new Map(incidents.map((incident) => [incident.id, incident]));

/** A copy of the live state in which the same decisions are made, with the clock standing still and no log. */
export class Sandbox {
  readonly trips: Map<string, Trip>;
  readonly forecast: Forecast;
  readonly #snapshot: Snapshot;
  readonly #situation: () => Situation;

  constructor(snapshot: Snapshot, atlas: Atlas, router: RouteFinder, loaderFor?: EngineOptions["loaderFor"]) {
    const { now, cti, trips, incidents, knowledge } = snapshot;
    this.#snapshot = snapshot;
    this.trips = new Map(trips.map((trip) => [trip.id, trip]));
    // Trips that are only expected cannot be sent round a closure. They would vanish at it, and make it look like a help.
    const engine = new RenewingEngine(atlas.roads, { declaredOnly: true, loaderFor });
    this.forecast = new Forecast(atlas.roads, new Knowledge(atlas.roads, knowledge), engine);
    this.forecast.backgroundAt = () => snapshot.background;
    this.forecast.add(trips);
    this.forecast.setIncidents(incidents);
    this.#situation = () => ({ network: atlas, router, now, cti, outlook: this.forecast });
  }

  get backgroundFrom(): number {
    return this.#snapshot.backgroundFrom ?? this.#snapshot.now;
  }

  pass(): Promise<PassResult> {
    return this.forecast.pass(this.#snapshot.now);
  }

  /** The roads must be this sandbox's own. */
  async editRoads(edits: MapEdits): Promise<void> {
    const { graph } = this.forecast.conditions;
    const { edition } = graph;
    const corrected = tripsCorrected(graph.edits, edits, this.trips.values(), this.#snapshot.now);
    graph.edit(edits);
    if (graph.edition === edition) return;
    this.forecast.roadsChanged();
    await this.pass();
    for (const trip of corrected.flatMap((id) => this.trips.get(id) ?? [])) {
      const revised = heedCorrections(trip, this.#situation());
      if (revised !== trip) this.#put(revised);
    }
  }

  /** One with the id of a live incident takes its place. */
  addIncidents(added: readonly Incident[]): void {
    const { incidents, now } = this.#snapshot;
    const all = byId([...incidents, ...added]);
    this.forecast.setIncidents([...all.values()]);
    for (const { id, incident } of disturbedBy(byId(incidents), all, this.trips.values(), now))
      this.#reconsider(id, incident);
  }

  /** @throws Problem */
  book(id: string, intent: Intent): void {
    this.#put(declare(id, intent, this.#situation())[0]);
  }

  /** Lets the trips and the forecast adapt to each other, and returns the last pass. */
  async settle(): Promise<PassResult> {
    for (let round = 0; round < ROUNDS; round++) {
      const picked = new Review().pick(await this.pass(), (id) => this.trips.get(id), this.#snapshot.now, true);
      for (const id of picked) this.#reconsider(id);
    }
    return this.pass();
  }

  #reconsider(id: string, incident?: string): void {
    const trip = this.trips.get(id);
    const revised = trip && reconsider(trip, this.#situation(), incident);
    if (revised && revised !== trip) this.#put(revised);
  }

  #put(trip: Trip): void {
    this.forecast.change(trip.id, this.trips.get(trip.id), trip, this.#snapshot.now);
    this.trips.set(trip.id, trip);
  }
}
