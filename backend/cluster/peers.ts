import type { NatsConnection } from "@nats-io/transport-node";
import { EventEmitter } from "node:events";
import { Problem, type ProblemDetails } from "../protocol/problem.ts";
import { Post } from "./post.ts";

const GREET_MS = 1000;
/** A node that has not greeted for so many of this one's greetings is taken to be gone. */
const MOST_MISSED = 8;

/** What a node says of itself. */
export interface Greeting {
  url: string;
  version: string;
  position: number;
}

type Letter =
  | { kind: "greeting"; greeting: Greeting }
  | { kind: "farewell" }
  | { kind: "news"; topic: string; body: unknown }
  | { kind: "question"; topic: string; body: unknown; serial: number }
  | { kind: "answer"; serial: number; body?: unknown; problem?: ProblemDetails };

type Handler = (body: never, from: string) => unknown;

/**
 * The other nodes, for what need not be in the log. Who is there is only a guess, on which nothing that is stored
 * depends. It emits `came` and `went` with a node's id, and `failed` with what a handler threw.
 */
export class Peers extends EventEmitter<{ came: [node: string]; went: [node: string]; failed: [cause: unknown] }> {
  readonly node: string;
  readonly #post: Post<Letter>;
  readonly #others = new Map<string, Greeting & { missed: number }>();
  readonly #handlers = new Map<string, Handler>();
  readonly #asked = new Map<number, (answer: Extract<Letter, { kind: "answer" }>) => void>();
  #serial = 0;
  #greet?: (to: string) => void;
  #timer?: NodeJS.Timeout;

  constructor(nats: NatsConnection, cluster: string, node: string) {
    super();
    this.node = node;
    this.#post = new Post(nats, cluster, node, (from, letter) => this.#receive(from, letter));
  }

  get others(): ReadonlyMap<string, Greeting> {
    return this.#others;
  }

  /** Makes this node known. Its handlers must be in place by then. */
  start(greeting: () => Greeting): void {
    const greet = (this.#greet = (to) => this.#post.send(to, { kind: "greeting", greeting: greeting() }));
    greet("all");
    this.#timer = setInterval(() => {
      greet("all");
      for (const [node, other] of this.#others) if (++other.missed > MOST_MISSED) this.#lose(node);
    }, GREET_MS);
  }

  /** Takes the news and the questions of a topic. What it gives or throws is a question's answer. */
  handle(topic: string, handler: Handler): void {
    this.#handlers.set(topic, handler);
  }

  /** To all others, or to one. It may be lost. */
  tell(topic: string, body: unknown, to = "all"): void {
    this.#post.send(to, { kind: "news", topic, body });
  }

  /** It rejects with the other's refusal, or with the signal's reason. */
  ask<Answer>(node: string, topic: string, body: unknown, signal: AbortSignal): Promise<Answer> {
    const serial = ++this.#serial;
    return new Promise<Answer>((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason as Error), { once: true });
      this.#asked.set(serial, ({ body, problem }) =>
        problem ? reject(Problem.from(problem)) : resolve(body as Answer),
      );
      this.#post.send(node, { kind: "question", topic, body, serial });
    }).finally(() => this.#asked.delete(serial));
  }

  /** The answers of the others that answer in time, and whether those are all. */
  async askAll<Answer>(topic: string, body: unknown, ms: number): Promise<{ answers: Answer[]; whole: boolean }> {
    const asking = [...this.#others.keys()].map((node) => this.ask<Answer>(node, topic, body, AbortSignal.timeout(ms)));
    const answers = (await Promise.allSettled(asking)).flatMap((one) =>
      one.status === "fulfilled" ? [one.value] : [],
    );
    return { answers, whole: answers.length === asking.length };
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#greet = undefined;
    this.#post.send("all", { kind: "farewell" });
    await this.#post.close();
  }

  #receive(from: string, letter: Letter): void {
    if (letter.kind === "greeting") this.#meet(from, letter.greeting);
    else if (letter.kind === "farewell") this.#lose(from);
    else if (letter.kind === "answer") this.#asked.get(letter.serial)?.(letter);
    else void this.#answer(from, letter);
  }

  #meet(node: string, greeting: Greeting): void {
    if (!this.#greet) return;
    const isNew = !this.#others.has(node);
    this.#others.set(node, { ...greeting, missed: 0 });
    if (!isNew) return;
    this.#greet(node);
    this.emit("came", node);
  }

  #lose(node: string): void {
    if (this.#others.delete(node)) this.emit("went", node);
  }

  async #answer(from: string, { topic, body, serial }: { topic: string; body: unknown; serial?: number }) {
    let answer: { body?: unknown; problem?: ProblemDetails };
    try {
      const handler = this.#handlers.get(topic);
      if (!handler) throw new Problem("unavailable", "another node is not ready for this; try again");
      answer = { body: await handler(body as never, from) };
    } catch (error) {
      if (!(error instanceof Problem)) this.emit("failed", error);
      answer = {
        problem: (error instanceof Problem ? error : new Problem("unavailable", "another node failed")).toJSON(),
      };
    }
    if (serial !== undefined) this.#post.send(from, { kind: "answer", serial, ...answer });
  }
}
