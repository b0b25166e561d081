import { lacksKey, Refusal, retryAfterMsOf } from "../../api/requests.ts";
import { backoffMs } from "./backoff.ts";
import type { Shelf } from "./shelf.ts";

const MOST_WAITING = 200;

/** A request that is safe to repeat, because its body has a `seq` or an id. */
export interface Letter {
  path: string;
  body: { kind: string; at?: number; [field: string]: unknown };
  /** The trip that the answer is a revision of. */
  trip?: string;
  /** The stop that it is about, by its key. */
  stop?: string;
  /** A later letter says the same better, so this one may go when the box is full. */
  perishable?: boolean;
}

export interface OutboxParts {
  shelf: Shelf<Letter[]>;
  post: (path: string, body: object, letter: Letter) => Promise<unknown>;
  onDelivered: (letter: Letter, answer: unknown) => void;
  onRefused: (letter: Letter, refusal: Refusal) => void;
  onMisdated: () => void;
  onDelayed: () => void;
}

/** Asking again would get the same answer. */
export const isFinal = (error: unknown): error is Refusal =>
  error instanceof Refusal && error.problem.status < 500 && error.problem.status !== 429;

/** Delivers letters one at a time and in order. Each is stored before it is sent, and stays until it is answered. */
export class Outbox {
  private readonly parts: OutboxParts;
  private letters: Letter[];
  private sending = false;
  private closed = false;
  private failures = 0;
  /** The server wants a key, which no wait will bring. */
  private locked = false;
  /** The server has asked for a wait, which not even `flush` cuts short. */
  private resting = false;
  private pause?: ReturnType<typeof setTimeout>;

  constructor(parts: OutboxParts) {
    this.parts = parts;
    this.letters = parts.shelf.read() ?? [];
  }

  get waiting(): readonly Letter[] {
    return this.letters;
  }

  get delayed(): boolean {
    return this.failures > 0;
  }

  add(letter: Letter): void {
    const full = this.letters.length >= MOST_WAITING;
    const spare = full ? this.letters.find((one, index) => index > 0 && one.perishable) : undefined;
    this.keep([...this.letters.filter((one) => one !== spare), letter]);
    if (this.pause === undefined && !this.locked) void this.flush();
  }

  /** Tries at once. For when there is a reason to think that the server is back. */
  async flush(): Promise<void> {
    if (this.sending || this.resting) return;
    this.locked = false;
    clearTimeout(this.pause);
    this.pause = undefined;
    this.sending = true;
    try {
      while (this.letters.length > 0 && !this.closed && !this.locked && this.pause === undefined)
        await this.send(this.letters[0]);
    } finally {
      this.sending = false;
    }
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.pause);
  }

  private async send(letter: Letter): Promise<void> {
    let answer: unknown;
    try {
      answer = await this.parts.post(letter.path, letter.body, letter);
    } catch (error) {
      return this.fail(letter, error);
    }
    this.failures = 0;
    this.keep(this.letters.slice(1));
    this.parts.onDelivered(letter, answer);
  }

  private fail(letter: Letter, error: unknown): void {
    if (lacksKey(error)) {
      this.locked = true;
      return this.parts.onDelayed();
    }
    // The operator's inbox may stay full for hours, and the trip's own reports must not wait behind that.
    const isCrowdedOut =
      letter.path === "/v1/incident-reports" && error instanceof Refusal && (error.problem.retryAfterS ?? 0) >= 60;
    if (!isCrowdedOut && !isFinal(error)) {
      const askedMs = retryAfterMsOf(error);
      this.resting = askedMs > 0;
      // On top of what was asked for, so that phones that were told the same return apart.
      this.pause = setTimeout(
        () => {
          this.resting = false;
          void this.flush();
        },
        askedMs + backoffMs(++this.failures),
      );
      return this.parts.onDelayed();
    }
    this.failures = 0;
    const { at, ...undated } = letter.body;
    // The phone's clock has run ahead. What the letter says is still true, and the server can date it.
    const redated = error.problem.code === "in-the-future" && at !== undefined ? [{ ...letter, body: undated }] : [];
    this.keep([...redated, ...this.letters.slice(1)]);
    if (redated.length === 0) this.parts.onRefused(letter, error);
    else this.parts.onMisdated();
  }

  private keep(letters: Letter[]): void {
    this.letters = letters;
    if (!this.closed) this.parts.shelf.write(letters);
  }
}
