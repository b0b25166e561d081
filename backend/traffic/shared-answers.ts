import { setTimeout } from "node:timers/promises";

/** A question rests this many times as long as its last answer took, so it costs about a tenth of the time at most. */
const REST_FACTOR = 9;
const LONGEST_REST_MS = 2000;
/** An answer that is quicker than this is not worth a wait. */
const CHEAP_MS = 10;

/**
 * Lets any number of viewers ask the same question for the cost of one. Those who ask while it is being answered, or
 * rests, wait and share the next answer. None gets an answer that was begun before they asked, so none is stale.
 */
export class SharedAnswers {
  readonly #questions = new Map<string, { rested: Promise<unknown>; next?: Promise<unknown> }>();

  get<Answer>(question: unknown, answer: () => Promise<Answer>): Promise<Answer> {
    const key = JSON.stringify(question);
    const asked = this.#questions.get(key);
    if (!asked) return this.#begin(key, answer);
    return (asked.next ??= asked.rested.then(() => this.#begin(key, answer))) as Promise<Answer>;
  }

  #begin<Answer>(key: string, answer: () => Promise<Answer>): Promise<Answer> {
    const began = performance.now();
    const answering = (async () => answer())();
    const rest = async () => {
      const tookMs = performance.now() - began;
      if (tookMs > CHEAP_MS) await setTimeout(Math.min(LONGEST_REST_MS, REST_FACTOR * tookMs), null, { ref: false });
      if (!this.#questions.get(key)?.next) this.#questions.delete(key);
    };
    this.#questions.set(key, { rested: answering.then(rest, rest) });
    return answering;
  }
}
