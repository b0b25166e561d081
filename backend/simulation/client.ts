import type { ClockReading } from "../protocol/clock.ts";
import type { MapSegments } from "../protocol/map.ts";
import { Problem, ProblemDetails } from "../protocol/problem.ts";
import type { BatchResults, IntentBody, ReportBody, Trip } from "../protocol/trips.ts";

/** The part of the public interface that simulated drivers use. A refusal is thrown as a `Problem`. */
export class Client {
  private readonly url: string;

  constructor(url: string) {
    this.url = url;
  }

  segments(): Promise<MapSegments> {
    return this.request("GET", "/v1/map/segments");
  }

  async now(): Promise<number> {
    return Date.parse((await this.request<ClockReading>("GET", "/v1/clock")).now);
  }

  async setClock(now: number): Promise<void> {
    await this.request("PUT", "/v1/clock", { now });
  }

  async book(trips: IntentBody[]): Promise<BatchResults["results"]> {
    return (await this.request<BatchResults>("POST", "/v1/trips/batch", { trips })).results;
  }

  trip(id: string): Promise<Trip> {
    return this.request("GET", `/v1/trips/${encodeURIComponent(id)}`);
  }

  report(id: string, report: ReportBody): Promise<Trip> {
    return this.request("POST", `/v1/trips/${encodeURIComponent(id)}/reports`, report);
  }

  private async request<Answer>(method: string, path: string, body?: object): Promise<Answer> {
    const response = await fetch(new URL(path, this.url), {
      method,
      ...(body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) }),
    });
    if (response.ok) return (await response.json()) as Answer;
    const { data: problem } = ProblemDetails.safeParse(await response.json().catch(() => undefined));
    if (problem) throw new Problem(problem.code, problem.detail);
    throw new Error(`${method} ${path} answered ${response.status}`);
  }
}
