/** Some work must happen once: moving time, the forecast, sinks and retention. It falls to the holder of the duty. */
export interface Duty {
  /** Whether this process holds it. A holder may have been deposed and not know it yet, so the log has the last word. */
  readonly held: boolean;
  /** The listener is told whenever this process takes the duty up or loses it. */
  watch(listener: (held: boolean) => void): void;
  /**
   * Makes a function that runs at the holder, wherever it is called. It may be run again if the holder changes
   * meanwhile. What it takes and gives must survive a structured clone.
   */
  atHolder<Given extends unknown[], Result>(
    name: string,
    work: (...given: Given) => Promise<Result>,
  ): (...given: Given) => Promise<Result>;
  /** Makes a function that runs on every node, and gives the results of those that answer soon. This one's is first. */
  everywhere<Given extends unknown[], Result>(
    name: string,
    work: (...given: Given) => Result,
  ): (...given: Given) => Promise<Result[]>;
}

/** A server on its own. */
export const SOLE_DUTY: Duty = {
  held: true,
  watch() {},
  atHolder: (_, work) => work,
  everywhere:
    (_, work) =>
    (...given) =>
      Promise.resolve([work(...given)]),
};
