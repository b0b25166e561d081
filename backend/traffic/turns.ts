/** Runs tasks one at a time, in the order in which they came. One that fails does not stop the next. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  take<Result>(task: () => Promise<Result>): Promise<Result> {
    return (this.#last = this.#last.then(task, task));
  }

  /** Resolves once those that have come so far have ended, well or not. */
  done(): Promise<void> {
    return this.take(() => Promise.resolve());
  }
}
