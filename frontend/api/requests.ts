import type { ProblemDetails } from "../../backend/protocol/problem.ts";

/** The server answered, and said no. Any other failure of a request means that it could not be reached. */
export class Refusal extends Error {
  readonly problem: ProblemDetails;

  constructor(problem: ProblemDetails) {
    super(problem.detail);
    this.problem = problem;
  }
}

/** Long enough for a large map on a slow link; without it, a dead connection would look like a quiet city. */
const TIMEOUT_MS = 30_000;

/** With a `signal` of its own, it may take as long as it needs. */
export async function request<Answer>(path: string, init?: RequestInit): Promise<Answer> {
  const response = await fetch(path, { signal: AbortSignal.timeout(TIMEOUT_MS), ...init });
  if (response.status === 204) return undefined as Answer;
  if (response.ok) return (await response.json()) as Answer;
  const isProblem = response.headers.get("content-type")?.includes("problem+json");
  throw isProblem ? new Refusal((await response.json()) as ProblemDetails) : new Error(`HTTP ${response.status}`);
}

export function get<Answer>(path: string): Promise<Answer> {
  return request(path);
}

export function post<Answer>(path: string, body: object): Promise<Answer> {
  return request(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
}

/** For the methods that `get` and `post` do not cover. */
export function send<Answer>(method: "PUT" | "PATCH" | "DELETE", path: string, body?: object): Promise<Answer> {
  return request(path, { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
}

/** Leaves out what is undefined. */
export function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

export interface Failure {
  title: string;
  detail: string;
}

export function explain(error: unknown): Failure {
  if (!(error instanceof Refusal))
    return { title: "The server cannot be reached", detail: "Check that Forelane is running." };
  const { title, detail } = error.problem;
  return { title, detail: `${detail.charAt(0).toUpperCase()}${detail.slice(1)}.` };
}
