import { Forelane, ForelaneError, type Search } from "../client/index.ts";
import type { Incident, IncidentPage } from "../protocol/incidents.ts";
import type { MapSegments, Segment } from "../protocol/map.ts";
import { Problem } from "../protocol/problem.ts";
import type { BatchResults, IntentBody, ReportBody, Trip, TripPage } from "../protocol/trips.ts";

const PAGE_SIZE = 500;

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

  /** The trips that are on the road, in full. The cursor is the end of the log. */
  underWay(): Promise<TripPage> {
    return this.#trips("/v1/trips", { status: "driving,stopped", detail: "full" });
  }

  /** The trips that have not left yet. */
  planned(): Promise<TripPage> {
    return this.#trips("/v1/trips", { status: "planned" });
  }

  /** All since a cursor. */
  revisions(after?: string): Promise<TripPage> {
    return this.#trips("/v1/revisions", { after });
  }

  async activeIncidents(): Promise<Incident[]> {
    const pages = await this.#pages("/v1/incidents", { status: "active" }, (page: IncidentPage) => page.incidents);
    return pages.flatMap(({ incidents }) => incidents);
  }

  report(id: string, report: ReportBody): Promise<Trip> {
    return this.#server.trips.report(id, report).catch(asProblem);
  }

  async #trips(path: string, search: Search): Promise<TripPage> {
    const pages = await this.#pages(path, search, (page: TripPage) => page.trips);
    return { ...pages[pages.length - 1], trips: pages.flatMap(({ trips }) => trips) };
  }

  /** Up to the first that is not full. */
  async #pages<Page extends { cursor: string }>(path: string, search: Search, itemsOf: (page: Page) => unknown[]) {
    const pages: Page[] = [];
    for (let { after } = search; ;) {
      const page = await this.#get<Page>(path, { ...search, limit: PAGE_SIZE, after });
      pages.push(page);
      if (itemsOf(page).length < PAGE_SIZE) return pages;
      after = page.cursor;
    }
  }

  #get<Answer>(path: string, search?: Search): Promise<Answer> {
    return this.#server.request<Answer>("GET", path, { search }).catch(asProblem);
  }
}
