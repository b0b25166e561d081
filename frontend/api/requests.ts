import type { ProblemDetails } from "../../backend/protocol/problem.ts";

/** The server answered, and said no. Any other failure of a request means that it could not be reached. */
export class Refusal extends Error {
  readonly problem: ProblemDetails;
  /** How long the server has asked to be left alone. */
  readonly retryAfterMs: number;

  constructor(problem: ProblemDetails, retryAfterMs = 0) {
    super(problem.detail);
    this.problem = problem;
    this.retryAfterMs = retryAfterMs;
  }
}

export const retryAfterMsOf = (error: unknown) => (error instanceof Refusal ? error.retryAfterMs : 0);

/** It was refused for who asked, and not for what was asked. */
export const lacksKey = (error: unknown) =>
  error instanceof Refusal && ["unauthorized", "forbidden"].includes(error.problem.code);

/** Emits `key` at each such refusal, for whoever looks after the session. */
export const refusals = new EventTarget();

const LONGEST_RETRY_AFTER_MS = 3_600_000;

/** The header holds seconds or a date. */
function retryAfterIn(headers: Headers): number {
  const text = headers.get("retry-after") ?? "";
  const ms = /^\d+$/.test(text) ? 1000 * Number(text) : Date.parse(text) - Date.now();
  return Math.min(LONGEST_RETRY_AFTER_MS, Math.max(0, ms || 0));
}

async function failureOf(response: Response): Promise<Error> {
  const { headers, status } = response;
  const retryAfterMs = retryAfterIn(headers);
  if (headers.get("content-type")?.includes("problem+json"))
    return new Refusal((await response.json()) as ProblemDetails, retryAfterMs);
  // A proxy asks for patience in words of its own.
  const busy = { type: "about:blank", title: "The server is busy", detail: "try again later" };
  return retryAfterMs > 0
    ? new Refusal({ ...busy, status: 503, code: "unavailable" }, retryAfterMs)
    : new Error(`HTTP ${status}`);
}

/** Long enough for a large map on a slow link; without it, a dead connection would look like a quiet city. */
const TIMEOUT_MS = 30_000;

let token: string | undefined;

/** A paired phone's token goes with every request. As a cookie it would sign the browser's other pages in too. */
export function presentToken(given: string | undefined): void {
  token = given;
}

/** With a `signal` of its own, it may take as long as it needs. */
export async function request<Answer>(path: string, init?: RequestInit): Promise<Answer> {
  const headers = new Headers(init?.headers);
  if (token && !headers.has("authorization")) headers.set("authorization", `Bearer ${token}`);
  const response = await fetch(path, { signal: AbortSignal.timeout(TIMEOUT_MS), ...init, headers });
  if (response.status === 204) return undefined as Answer;
  if (response.ok) return (await response.json()) as Answer;
  const failure = await failureOf(response);
  if (lacksKey(failure) && path !== "/v1/session") refusals.dispatchEvent(new Event("key"));
  throw failure;
}

export function get<Answer>(path: string): Promise<Answer> {
  return request(path);
}

export function post<Answer>(path: string, body: object): Promise<Answer> {
  return request(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
}

/** For work that may take minutes, which is longer than other requests are waited for. */
export function postPatiently<Answer>(path: string, body?: object): Promise<Answer> {
  return request(path, { method: "POST", body: JSON.stringify(body), signal: null });
}

/** For the methods that `get` and `post` do not cover. */
export function send<Answer>(method: "PUT" | "PATCH" | "DELETE", path: string, body?: object): Promise<Answer> {
  return request(path, { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
}

export const tripPath = (id: string, more = "") => `/v1/trips/${encodeURIComponent(id)}${more}`;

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

/** The browser saves the file itself, so that it is never held in the page. A refusal is asked for first. */
export async function download(path: string): Promise<void> {
  if (!(await fetch(path, { method: "HEAD" })).ok) await get(path);
  Object.assign(document.createElement("a"), { href: path, download: "" }).click();
}
