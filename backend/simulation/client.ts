import type { ClockReading } from "../protocol/clock.ts";
import type { Incident, IncidentPage } from "../protocol/incidents.ts";
import type { MapSegments, Segment } from "../protocol/map.ts";
import { Problem, ProblemDetails } from "../protocol/problem.ts";
import type { BatchResults, IntentBody, ReportBody, Routes, Trip, TripPage } from "../protocol/trips.ts";

export const PAGE_SIZE = 500;

const pageAfter = (cursor?: string) => `limit=${PAGE_SIZE}${cursor === undefined ? "" : `&after=${cursor}`}`;

/** The part of the public interface that simulated drivers use. A refusal is thrown as a `Problem`. */
export class Client {
  private readonly url: string;
  private readonly headers: Record<string, string>;

  constructor(url: string, key?: string) {
    this.url = url;
    this.headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  }

  segments(): Promise<MapSegments> {
    return this.request("GET", "/v1/map/segments");
  }

  segment(id: string): Promise<Segment> {
    return this.request("GET", `/v1/segments/${encodeURIComponent(id)}`);
  }

  async now(): Promise<number> {
    return Date.parse((await this.request<ClockReading>("GET", "/v1/clock")).now);
  }

  async setClock(now: number): Promise<void> {
    await this.request("PUT", "/v1/clock", { now });
  }

  async book(trips: IntentBody[], detail: "summary" | "full" = "summary"): Promise<BatchResults["results"]> {
    return (await this.request<BatchResults>("POST", `/v1/trips/batch?detail=${detail}`, { trips })).results;
  }

  async routes(intent: IntentBody): Promise<Trip[]> {
    return (await this.request<Routes>("POST", "/v1/routes", intent)).routes;
  }

  trip(id: string): Promise<Trip> {
    return this.request("GET", `/v1/trips/${encodeURIComponent(id)}`);
  }

  /** The trips that are on the road, in full. The last page's cursor is the end of the log. */
  underWay(after?: string): Promise<TripPage> {
    return this.request("GET", `/v1/trips?status=driving,stopped&detail=full&${pageAfter(after)}`);
  }

  revisions(after?: string): Promise<TripPage> {
    return this.request("GET", `/v1/revisions?${pageAfter(after)}`);
  }

  async activeIncidents(): Promise<Incident[]> {
    const incidents: Incident[] = [];
    for (let after: string | undefined; ;) {
      const path = `/v1/incidents?status=active&${pageAfter(after)}`;
      const page = await this.request<IncidentPage>("GET", path);
      incidents.push(...page.incidents);
      if (page.incidents.length < PAGE_SIZE) return incidents;
      after = page.cursor;
    }
  }

  report(id: string, report: ReportBody): Promise<Trip> {
    return this.request("POST", `/v1/trips/${encodeURIComponent(id)}/reports`, report);
  }

  private async request<Answer>(method: string, path: string, body?: object): Promise<Answer> {
    const response = await fetch(new URL(path, this.url), {
      method,
      headers: this.headers,
      body: body && JSON.stringify(body),
    });
    if (response.ok) return (await response.json()) as Answer;
    const { data: problem } = ProblemDetails.safeParse(await response.json().catch(() => undefined));
    if (problem) throw new Problem(problem.code, problem.detail);
    throw new Error(`${method} ${path} answered ${response.status}`);
  }
}
