import type { MessagePort, Worker } from "node:worker_threads";
import { Problem, type ProblemDetails } from "../protocol/problem.ts";

export type Names<Far> = keyof Far & string;
export type Arguments<Method> = Method extends (...values: infer Values) => unknown ? Values : never;
type Answer<Method> = Method extends (...values: never[]) => infer Value ? Awaited<Value> : never;

type Near = Record<string, (...values: unknown[]) => unknown>;
type Call = { call: number; name: string; values: unknown[] };
type Reply = { reply: number; value?: unknown; problem?: ProblemDetails; error?: unknown };
type Message = Call | Reply;

/** Calls the methods of an object in another thread, and serves that thread's calls. They arrive in the order made. */
export class Line<Far> {
  readonly #port: MessagePort | Worker;
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: unknown): void }>();
  readonly #early: Call[] = [];
  #near?: Near;
  #calls = 0;
  #broken?: Error;

  constructor(port: MessagePort | Worker) {
    this.#port = port;
    port.on("message", (message: Message) => ("reply" in message ? this.#settle(message) : void this.#answer(message)));
  }

  /** Until this is called, the other side's calls wait. A `Problem` that a method throws stays one. */
  serve(near: object): void {
    this.#near = near as Near;
    for (const call of this.#early.splice(0)) void this.#answer(call);
  }

  call<Name extends Names<Far>>(name: Name, ...values: Arguments<Far[Name]>): Promise<Answer<Far[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.#broken) throw this.#broken;
      this.#send({ call: ++this.#calls, name, values });
      this.#waiting.set(this.#calls, { resolve, reject });
    });
  }

  /** Fails every call, past and future. */
  break(error: Error): void {
    this.#broken = error;
    for (const waiter of this.#waiting.values()) waiter.reject(error);
    this.#waiting.clear();
  }

  async #answer(message: Call): Promise<void> {
    if (!this.#near) return void this.#early.push(message);
    const { call: reply, name, values } = message;
    try {
      this.#send({ reply, value: await this.#near[name](...values) });
    } catch (error) {
      this.#send(error instanceof Problem ? { reply, problem: error.toJSON() } : { reply, error });
    }
  }

  #send(message: Message): void {
    this.#port.postMessage(message);
  }

  #settle({ reply, ...outcome }: Reply): void {
    const waiter = this.#waiting.get(reply);
    this.#waiting.delete(reply);
    if ("value" in outcome) waiter?.resolve(outcome.value);
    else waiter?.reject(outcome.problem ? Problem.from(outcome.problem) : outcome.error);
  }
}
