import type { ProblemCode, ProblemDetails } from "../protocol/problem.ts";

/** A refusal. Its message names the field and the cause. */
export class ForelaneError extends Error {
  override readonly name = "ForelaneError";
  readonly status: number;
  /** Neither is there if the answer was no problem of Forelane's, as when a proxy gave it. */
  readonly code?: ProblemCode;
  readonly problem?: ProblemDetails;
  /** How long the server asked to be left alone. */
  readonly retryAfterMs?: number;

  constructor(refusal: ProblemDetails | { status: number; detail: string }, retryAfterMs?: number) {
    super(refusal.detail);
    this.status = refusal.status;
    this.problem = "code" in refusal ? refusal : undefined;
    this.code = this.problem?.code;
    this.retryAfterMs = retryAfterMs;
  }
}

export function isProblem(value: unknown): value is ProblemDetails {
  const { code, detail, status } = Object(value) as Partial<ProblemDetails>;
  return typeof code === "string" && typeof detail === "string" && typeof status === "number";
}
