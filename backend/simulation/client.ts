import { Forelane, ForelaneError, type Search } from "../client/index.ts";
import type { Incident, IncidentPage } from "../protocol/incidents.ts";
import type { MapSegments, Segment } from "../protocol/map.ts";
import { Problem } from "../protocol/problem.ts";
import type { BatchResults, IntentBody, ReportBody, Trip, TripPage } from "../protocol/trips.ts";

export const PAGE_SIZE = 500;

function asProblem(error: unknown): never {
  throw error instanceof ForelaneError && error.problem ? Problem.from(error.problem) : error;
}

/** The part of the public interface that simulated drivers use. A refusal is thrown as a `Problem`. */
export class Client {
  readonly #server: Forelane;

  constructor(url: string, key?: string) {
    // A request that came again later would make a seeded run depend on the wall clock.
    this.#server = new Forelane(url, { key, retries: 0 });
  }

  segments(): Promise<MapSegments> {
    return this.#get("/v1/map/segments");
  }

  segment(id: string): Promise<Segment> {
    return this.#get(`/v1/segments/${encodeURIComponent(id)}`);
  }

  async now(): Promise<number> {
    return Date.parse((await this.#server.clock().catch(asProblem)).now);
  }

  async setClock(now: number): Promise<void> {
    await this.#server.setClock(now).catch(asProblem);
  }

  book(trips: IntentBody[], detail: "summary" | "full" = "summary"): Promise<BatchResults["results"]> {
    return this.#server.trips.bookAll(trips, { detail }).catch(asProblem);
  }

  routes(intent: IntentBody): Promise<Trip[]> {
    return this.#server.routes(intent).catch(asProblem);
  }

  trip(id: string): Promise<Trip> {
    return this.#server.trips.get(id).catch(asProblem);
  }

  /** The trips that are on the road, in full. The last page's cursor is the end of the log. */
  underWay(after?: string): Promise<TripPage> {
    return this.#get("/v1/trips", { status: "driving,stopped", detail: "full", limit: PAGE_SIZE, after });
  }

  /** The trips that have not left yet. */
  planned(after?: string): Promise<TripPage> {
    return this.#get("/v1/trips", { status: "planned", limit: PAGE_SIZE, after });
  }

  revisions(after?: string): Promise<TripPage> {
    return this.#server.trips.revisions({ limit: PAGE_SIZE, after }).catch(asProblem);
  }

  async activeIncidents(): Promise<Incident[]> {
    const incidents: Incident[] = [];
    for (let after: string | undefined; ;) {
      const page: IncidentPage = await this.#get("/v1/incidents", { status: "active", limit: PAGE_SIZE, after });
      incidents.push(...page.incidents);
      if (page.incidents.length < PAGE_SIZE) return incidents;
      after = page.cursor;
    }
  }

  report(id: string, report: ReportBody): Promise<Trip> {
    return this.#server.trips.report(id, report).catch(asProblem);
  }

  #get<Answer>(path: string, search?: Search): Promise<Answer> {
    return this.#server.request<Answer>("GET", path, { search }).catch(asProblem);
  }
}
