import type { z } from "zod";

/** A request once its schemas have read it. */
export interface Call<Query, Body> {
  /** The `:id` in the path. */
  id: string;
  query: Query;
  body: Body;
  acceptLanguage?: string;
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

interface Description<Query extends z.ZodType, Body extends z.ZodType, Answer extends z.ZodType> {
  method: "get" | "post" | "put" | "patch" | "delete";
  path: string;
  summary: string;
  query?: Query;
  body?: Body;
  /** The body is a file, which may be large, gzipped, in UTF-16 or in a form. It is JSON, or else `FileBytes`. */
  upload?: boolean | "bytes";
  answer: Answer;
  /** Whether it can answer 201 as well as 200. */
  creates?: boolean;
  /** Its answer is the same for as long as the server runs, so it is made and compressed once. */
  unchanging?: boolean;
}

/** One route of the JSON interface. The app, its validation and the OpenAPI document are all made from these. */
export interface Endpoint extends Description<z.ZodType, z.ZodType, z.ZodType> {
  handle(call: Call<unknown, unknown>): unknown;
}

export function endpoint<Query extends z.ZodType, Body extends z.ZodType, Answer extends z.ZodType>(
  description: Description<Query, Body, Answer>,
  handle: (call: Call<z.output<Query>, z.output<Body>>) => Reply<z.output<Answer>> | Promise<Reply<z.output<Answer>>>,
): Endpoint {
  return { ...description, handle };
}
