import { z } from "zod";

/** Every error code, with its HTTP status and title. */
const PROBLEMS = {
  "invalid-request": [400, "The request is malformed"],
  "invalid-query": [400, "The query is not valid"],
  unauthorized: [401, "A key is needed"],
  forbidden: [403, "The key does not allow this"],
  "foreign-origin": [403, "Another site may not call this server"],
  "not-found": [404, "Not found"],
  "method-not-allowed": [405, "The method is not allowed here"],
  "too-slow": [408, "The request took too long to arrive"],
  "id-conflict": [409, "The id is already in use"],
  "trip-ended": [409, "The trip has ended"],
  "already-departed": [409, "The trip has already departed"],
  "out-of-turn": [409, "Other stops come first"],
  "clock-not-manual": [409, "The clock cannot be set"],
  "already-decided": [409, "The report has already been decided"],
  "in-use": [409, "Something depends on it"],
  "not-empty": [409, "The server already holds data"],
  "query-stopped": [409, "The query has stopped"],
  expired: [410, "The link has expired"],
  "trip-gone": [410, "The trip has been erased or reduced to counts"],
  "too-large": [413, "The request is too large"],
  "off-map": [422, "A position is off the map"],
  "no-route": [422, "There is no route"],
  "in-the-past": [422, "The time has passed"],
  "in-the-future": [422, "The time has not come"],
  "too-far-ahead": [422, "The departure is too far ahead"],
  "too-long": [422, "The trip is too long"],
  "too-many": [429, "A limit has been reached"],
  internal: [500, "The server failed"],
  unavailable: [503, "The store is unavailable"],
  overloaded: [503, "The server is overloaded"],
} as const;
export type ProblemCode = keyof typeof PROBLEMS;

export const ProblemDetails = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.number(),
    code: z.enum(Object.keys(PROBLEMS) as ProblemCode[]),
    detail: z.string(),
    line: z.number().optional().describe("Where a query's text is at fault, counted from 1"),
    column: z.number().optional(),
    suggestion: z.string().optional(),
    retryAfterS: z.number().optional().describe("With 429 and 503: how long to wait, as in the header Retry-After"),
  })
  .describe("RFC 9457 problem details");
export type ProblemDetails = z.infer<typeof ProblemDetails>;

type Whereabouts = Pick<ProblemDetails, "line" | "column" | "suggestion">;

/** A refusal that the caller is told about. Its message is the `detail`, which names the field and the cause. */
export class Problem extends Error {
  readonly code: ProblemCode;
  /** Every 429 and 503 has it, and nothing else. */
  readonly retryAfterS?: number;
  readonly #where?: Whereabouts;

  constructor(
    code: ProblemCode,
    detail: string,
    options?: ErrorOptions & { where?: Whereabouts; retryAfterS?: number },
  ) {
    super(detail, options);
    this.code = code;
    this.#where = options?.where;
    if ([429, 503].includes(PROBLEMS[code][0])) this.retryAfterS = options?.retryAfterS ?? 1;
  }

  /** The refusal that `toJSON` described, in another thread. */
  static from({ code, detail, line, column, suggestion, retryAfterS }: ProblemDetails): Problem {
    return new Problem(code, detail, {
      where: line === undefined ? undefined : { line, column, suggestion },
      retryAfterS,
    });
  }

  /** The same refusal, of a field that lies within another. */
  within(field: string): Problem {
    return new Problem(this.code, `${field}.${this.message}`, { retryAfterS: this.retryAfterS });
  }

  toJSON(): ProblemDetails {
    const [status, title] = PROBLEMS[this.code];
    return {
      type: `urn:forelane:problem:${this.code}`,
      title,
      status,
      code: this.code,
      detail: this.message,
      ...this.#where,
      ...(this.retryAfterS !== undefined && { retryAfterS: this.retryAfterS }),
    };
  }
}

const MOST_CAUSES = 5;

function explain(issue: z.core.$ZodIssue, whole: string): string[] {
  if (issue.code === "invalid_union") {
    // Where the value is of the kind of just one alternative, that one's faults say more than the union's.
    const fitting = issue.errors.filter(
      (faults) => !faults.some(({ code, path }) => code === "invalid_type" && path.length === 0),
    );
    const within = (fault: z.core.$ZodIssue) => explain({ ...fault, path: [...issue.path, ...fault.path] }, whole);
    if (fitting.length === 1) return fitting[0].flatMap(within);
  }
  if (issue.code !== "unrecognized_keys") return [`${z.core.toDotPath(issue.path) || whole}: ${issue.message}`];
  return issue.keys.map((key) => `${z.core.toDotPath([...issue.path, key.slice(0, 100)])}: unknown field`);
}

/** As `safeParse`, which overflows the stack when it gathers the faults of a very long list. */
export function attempt<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  options?: z.core.ParseContext<z.core.$ZodIssue>,
): z.ZodSafeParseResult<z.output<Schema>> {
  try {
    return schema.safeParse(input, options);
  } catch (error) {
    if (!(error instanceof RangeError && error.message.includes("call stack"))) throw error;
    const issue = { code: "custom" as const, path: [], message: "has a long list of values that are all wrong" };
    return { success: false, error: new z.ZodError([issue]) as z.ZodError<z.output<Schema>> };
  }
}

/** Reads input by a schema. `whole` is what to call the input when the fault is in none of its fields. */
export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown, whole = "body"): z.output<Schema> {
  const result = attempt(schema, input, { error: (issue) => (issue.input === undefined ? "is required" : undefined) });
  if (result.success) return result.data;
  const causes = result.error.issues.flatMap((issue) => explain(issue, whole));
  throw new Problem("invalid-request", causes.slice(0, MOST_CAUSES).join("; "));
}
