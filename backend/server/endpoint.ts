import { z } from "zod";
import type { Caller } from "./access/caller.ts";
import type { Streamed } from "./streamed.ts";

/** A request once its schemas have read it. */
export interface Call<Query, Body, Params = unknown> {
  /** The `:id` in the path. */
  id: string;
  /** The parameters in the path, for a route that has a schema for them. */
  params: Params;
  query: Query;
  body: Body;
  acceptLanguage?: string;
  header: (name: string) => string | undefined;
  setHeader: (name: string, value: string) => void;
  caller: Caller;
  /** The scheme, host and port by which the client reached the server, and the key if that was in the path. */
  origin: string;
  /** Aborts when the client goes away before the answer is whole. */
  signal: AbortSignal;
}

/** An answer that is sent with 201, and with where the new thing can be read. */
export class Created<Answer> {
  readonly location: string;
  readonly answer: Answer;

  constructor(location: string, answer: Answer) {
    this.location = location;
    this.answer = answer;
  }
}

type Reply<Answer> = Answer | Created<Answer>;

interface Description<
  Query extends z.ZodType,
  Body extends z.ZodType,
  Answer extends z.ZodType,
  Params extends z.ZodType,
> {
  method: "get" | "post" | "put" | "patch" | "delete";
  path: string;
  summary: string;
  /** Reads the parameters in the path. An `:id` alone needs none. */
  params?: Params;
  query?: Query;
  body?: Body;
  /**
   * The body is a file, which may be large, gzipped, in UTF-16 or in a form. It is JSON, or else `FileBytes`, or
   * with "stream" a `Readable` of any length.
   */
  upload?: boolean | "bytes" | "stream";
  answer: Answer;
  /** The media types of an answer that is `Streamed`. */
  produces?: string[];
  /** Whether it can answer 201 as well as 200. */
  creates?: boolean;
  /** Its answer is the same for as long as the server runs, so it is made and compressed once. */
  unchanging?: boolean;
}

/** One route of the JSON interface. The app, its validation and the OpenAPI document are all made from these. */
export interface Endpoint extends Description<z.ZodType, z.ZodType, z.ZodType, z.ZodType> {
  handle(call: Call<unknown, unknown>): unknown;
}

export function endpoint<
  Query extends z.ZodType,
  Body extends z.ZodType,
  Answer extends z.ZodType,
  Params extends z.ZodType,
>(
  description: Description<Query, Body, Answer, Params>,
  handle: (
    call: Call<z.output<Query>, z.output<Body>, z.output<Params>>,
  ) => Reply<z.output<Answer>> | Promise<Reply<z.output<Answer>>>,
): Endpoint {
  return { ...description, handle };
}

/** A route whose answer is not one JSON value: a file, a tile, a feed of events. */
export function streamingEndpoint<Query extends z.ZodType, Body extends z.ZodType, Params extends z.ZodType>(
  description: Omit<Description<Query, Body, z.ZodType, Params>, "answer" | "creates" | "unchanging" | "produces"> & {
    produces: string[];
  },
  handle: (call: Call<z.output<Query>, z.output<Body>, z.output<Params>>) => Streamed | Promise<Streamed>,
): Endpoint {
  return { ...description, answer: z.never(), handle };
}
