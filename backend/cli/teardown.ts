/** Takes a step to be run when the server stops, or fails to start. The last one taken is run first. */
export type Defer = (step: () => unknown) => void;

export class Teardown {
  readonly #steps: (() => unknown)[] = [];

  readonly defer: Defer = (step) => void this.#steps.push(step);

  /** A step that fails is reported, and stops none of the others. Resolves to whether all went well. */
  async run(): Promise<boolean> {
    let well = true;
    for (const step of this.#steps.splice(0).reverse()) {
      try {
        await step();
      } catch (error) {
        console.error(error);
        well = false;
      }
    }
    return well;
  }
}
