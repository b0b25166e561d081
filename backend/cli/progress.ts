/** Without a terminal each report is a line, so they are spaced further apart. */
const INTERVAL_MS = process.stderr.isTTY ? 100 : 2000;

/** Shows how far a long step has got, on standard error. A step that is over at once shows nothing. */
export class Progress {
  #shownAt = performance.now();
  #onScreen = false;

  show(stage: string, share: number): void {
    if (performance.now() - this.#shownAt < INTERVAL_MS) return;
    this.#shownAt = performance.now();
    const text = `${stage} ${Math.floor(share * 100)} %`;
    this.#onScreen = process.stderr.isTTY;
    process.stderr.write(this.#onScreen ? `\r\x1b[K${text}` : `${text}\n`);
  }

  clear(): void {
    if (this.#onScreen) process.stderr.write("\r\x1b[K");
    this.#onScreen = false;
  }
}
