import { ForelaneError, isProblem } from "./error.ts";

export interface ClientOptions {
  /** A key, or a trip's token. */
  key?: string;
  /** How often a request is sent again, where that is safe. Default: 3. */
  retries?: number;
  /** A refusal whose `Retry-After` is longer is thrown, and not waited out. Default: 30,000. */
  mostWaitMs?: number;
  /** Gives up every request, and closes every subscription. */
  signal?: AbortSignal;
}

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** A list is written with commas between. */
export type Search = Record<string, string | number | boolean | readonly (string | number)[] | undefined>;

export interface RequestOptions {
  search?: Search;
  /** Bytes and blobs are sent as they are, and anything else as JSON. */
  body?: unknown;
  /** Whether sending it twice has the effect of sending it once. Default: true for GET and PUT. */
  repeatable?: boolean;
}

/** What a group of calls needs of the client. */
export interface Server {
  request<Answer>(method: Method, path: string, options?: RequestOptions): Promise<Answer>;
}

export const pathOf = (collection: string, id: string, more = "") =>
  `/v1/${collection}/${encodeURIComponent(id)}${more}`;

const FIRST_WAIT_MS = 250;
/** After these, as after a lost connection, a write may or may not have been stored. */
const IN_DOUBT = [502, 503, 504];

function retryAfterOf({ headers }: Response): number | undefined {
  const text = headers.get("retry-after") ?? "";
  const ms = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

function mayRepeat(error: unknown, repeatable: boolean): boolean {
  // `fetch` fails with a TypeError when the connection does.
  if (!(error instanceof ForelaneError)) return repeatable && error instanceof TypeError;
  // A 429 has changed nothing. Without `Retry-After` it is a limit that waiting does not lift.
  return error.status === 429 ? error.retryAfterMs !== undefined : repeatable && IN_DOUBT.includes(error.status);
}

function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", end);
  });
}

/** Sends requests, throws refusals, and tries again where no harm can come of it. */
export class Transport {
  readonly #url: string;
  readonly #options: ClientOptions;

  constructor(url: string, options: ClientOptions) {
    this.#url = url;
    this.#options = options;
  }

  /** `read` is part of the attempt, since a connection can be lost half way through an answer. */
  async send<Answer>(
    method: Method,
    path: string,
    { search = {}, body, repeatable = method === "GET" || method === "PUT" }: RequestOptions,
    read: (response: Response) => Answer | Promise<Answer>,
  ): Promise<Answer> {
    const { key, signal, retries = 3, mostWaitMs = 30_000 } = this.#options;
    // Anything else would be joined to the host's name, and take the key elsewhere.
    if (!path.startsWith("/")) throw new TypeError(`path: must begin with /, as in /v1/clock, and is "${path}"`);
    // A URL drops such a part, so the request would go to another route.
    if (/^[^?#]*\/\.\.?([/?#]|$)/.test(path)) throw new TypeError(`path: no id can be . or .., as in "${path}"`);
    const url = new URL(this.#url + path);
    for (const [name, value] of Object.entries(search))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const isFile = body instanceof Blob || body instanceof ArrayBuffer || ArrayBuffer.isView(body);
    const headers = new Headers(key ? { authorization: `Bearer ${key}` } : {});
    if (body !== undefined && !isFile) headers.set("content-type", "application/json");
    const request = { method, headers, signal, body: isFile ? (body as Blob) : JSON.stringify(body) };

    for (let attempt = 0; ; attempt++) {
      try {
        const response = await fetch(url, request);
        if (response.ok) return await read(response);
        const answer: unknown = await response.json().catch(() => undefined);
        const { status } = response;
        const refusal = isProblem(answer) ? answer : { status, detail: `${method} ${path} answered ${status}` };
        throw new ForelaneError(refusal, retryAfterOf(response));
      } catch (error) {
        const askedMs = (error instanceof ForelaneError && error.retryAfterMs) || 0;
        if (attempt >= retries || askedMs > mostWaitMs || !mayRepeat(error, repeatable)) throw error;
        // By chance, so that a fleet that was refused together does not come back together.
        await pause(askedMs + Math.min(mostWaitMs, FIRST_WAIT_MS * 2 ** attempt) * (0.5 + Math.random() / 2), signal);
        signal?.throwIfAborted();
      }
    }
  }
}
