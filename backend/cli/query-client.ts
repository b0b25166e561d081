import type { z } from "zod";
import type { Delivery } from "../protocol/events.ts";
import { ProblemDetails } from "../protocol/problem.ts";
import { UsageError } from "./flags.ts";
import { reach, refusalOf } from "./import-client.ts";
import { flagOf } from "./query-options.ts";
import { inert, queryFault } from "./query-output.ts";

export const pathOf = (list: string, id: string) => `/v1/${list}/${encodeURIComponent(id)}`;

export function searchOf(fields: Record<string, number | undefined>): string {
  const given = Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  return `?${given.join("&")}`;
}

/** A server's routes for queries. A fault in `cql` is shown in its line. */
export class QueryClient {
  readonly #url: string;
  readonly #cql?: string;

  constructor(url: string, cql?: string) {
    this.#url = url;
    this.#cql = cql;
  }

  async ask<Answer>(method: string, path: string, schema: z.ZodType<Answer>, body?: unknown): Promise<Answer> {
    const response = await this.#reach(method, path, body);
    const answer: unknown = await response.json().catch(() => undefined);
    const result = response.ok ? schema.safeParse(answer).data : undefined;
    if (result === undefined) throw this.#refusal(response, answer);
    return result;
  }

  /** It also ends when the connection breaks, and then has no last delivery with `done` or `stopped`. */
  async *follow(method: string, path: string, body?: unknown): AsyncIterable<Delivery> {
    const response = await this.#reach(method, path, body);
    if (!response.body || !response.headers.get("content-type")?.startsWith("text/event-stream")) {
      throw this.#refusal(response, await response.json().catch(() => undefined));
    }
    for await (const line of linesOf(response.body as AsyncIterable<Uint8Array>)) {
      if (!line.startsWith("data: ")) continue;
      const delivery = JSON.parse(line.slice("data: ".length)) as Delivery;
      yield delivery;
      if (delivery.done || delivery.stopped) return;
    }
  }

  #reach(method: string, path: string, body: unknown): Promise<Response> {
    return reach(this.#url, path, {
      method,
      body: JSON.stringify(body),
      headers: { "content-type": "application/json" },
    });
  }

  #refusal(response: Response, answer: unknown): UsageError {
    const problem = ProblemDetails.safeParse(answer).data;
    if (!problem) return refusalOf(this.#url, response, answer, "");
    const { detail, line, column = 1, suggestion } = problem;
    if (line !== undefined && this.#cql !== undefined) {
      const cause = detail.replace(/^cql: (line \d+, column \d+: )?/, "").replace(` ${suggestion}`, "");
      return queryFault(this.#cql, cause, { line, column, suggestion });
    }
    return new UsageError(
      inert(`The server refused: ${detail.replace(/^(at|from|to|knownAt|limit|id)(?=: )/, flagOf)}.`),
    );
  }
}

/** Ends quietly if the connection breaks, and without a line that was cut short. */
async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncIterable<string> {
  const decoder = new TextDecoder();
  let rest = "";
  try {
    for await (const chunk of chunks) {
      const lines = decoder.decode(chunk, { stream: true }).split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      yield* lines;
    }
  } catch {
    // The reader knows by the last delivery whether it has had all.
  }
}
