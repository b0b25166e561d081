/** A query's deliveries as server-sent events. */
import { z } from "zod";
import type { Delivery } from "../protocol/events.ts";
import { parse } from "../protocol/problem.ts";
import { StreamRequest } from "../protocol/queries.ts";
import { Cursor, Time } from "../protocol/values.ts";
import type { QueryDesk } from "../queries/desk.ts";
import { streamingEndpoint, type Endpoint } from "./endpoint.ts";
import { Streamed } from "./streamed.ts";

const Since = z
  .strictObject({
    after: Cursor.optional().describe(
      "The last event's id. A `Last-Event-ID` header comes before it, and before `from`",
    ),
    from: Time.optional().describe("Begins with its result since then, out of history"),
  })
  .refine(({ after, from }) => after === undefined || from === undefined, {
    path: ["from"],
    error: "does not go with after",
  });

const EVENT_STREAM = "text/event-stream";
/** Proxies close a connection that is silent for much longer. */
const KEEP_ALIVE_MS = 15_000;

async function* framesOf(deliveries: AsyncIterable<Delivery>, keepAliveMs: number): AsyncIterable<string> {
  const reader = deliveries[Symbol.asyncIterator]();
  let timer: NodeJS.Timeout | undefined;
  try {
    yield "retry: 1000\n\n";
    for (let pending = reader.next(); ;) {
      const silence = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), keepAliveMs)));
      const next = await Promise.race([pending, silence]);
      clearTimeout(timer);
      if (next?.done) return;
      yield next ? `id: ${next.value.cursor}\ndata: ${JSON.stringify(next.value)}\n\n` : ": keep-alive\n\n";
      if (next) pending = reader.next();
    }
  } finally {
    clearTimeout(timer);
    await reader.return?.();
  }
}

export function queryEventEndpoints(desk: Pick<QueryDesk, "read" | "stream">, keepAliveMs = KEEP_ALIVE_MS): Endpoint[] {
  // The header keeps nginx from holding events back.
  const feedOf = (deliveries: AsyncIterable<Delivery>) =>
    new Streamed(EVENT_STREAM, framesOf(deliveries, keepAliveMs), { headers: { "x-accel-buffering": "no" } });
  const produces = [EVENT_STREAM];
  return [
    streamingEndpoint(
      {
        method: "get",
        path: "/v1/queries/:id/events",
        summary: "Follow a query, as server-sent events",
        query: Since,
        produces,
      },
      async ({ id, query, header, signal }) => {
        // A browser comes back to the same URL, so the header is the newer of the two.
        const last = header("last-event-id");
        return feedOf(await desk.read(id, last ? { after: parse(Cursor, last, "Last-Event-ID") } : query, signal));
      },
    ),
    streamingEndpoint(
      {
        method: "post",
        path: "/v1/queries/stream",
        summary: "Follow a query without registering it",
        body: StreamRequest,
        produces,
      },
      async ({ body, signal }) => feedOf(await desk.stream(body, signal)),
    ),
  ];
}
