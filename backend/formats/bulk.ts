import { Problem } from "../protocol/problem.ts";

/** A part costs a hundred times more memory than the one character that makes it, so a file's size is no bound. */
export const MOST_IN_FILE = { lines: 6_000_000, separators: 16_000_000, brackets: 8_000_000 };

const PARTS = ["lines", "separators", "brackets"] as const;
const KINDS = new Uint8Array(128);
["\n\r", ",;\t|", "[{<"].forEach((marks, index) =>
  [...marks].forEach((mark) => (KINDS[mark.charCodeAt(0)] = index + 1)),
);
const [TAB, LF, CR] = [9, 10, 13];

/** Counts the parts of a file, from its text, before anything is made of them. */
export class Bulk {
  readonly #name: string;
  readonly #counts = new Uint32Array(PARTS.length + 1);
  #indents?: boolean;

  constructor(name: string) {
    this.#name = name;
  }

  add(text: string): void {
    const counts = this.#counts;
    const indents = (this.#indents ??= /^\s*[[{<]/.test(text));
    for (let at = 0, last = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code < 128 && !(code === TAB && indents) && !(code === LF && last === CR)) counts[KINDS[code]]++;
      last = code;
      if (at % 2 ** 20 === 0) this.#check();
    }
    this.#check();
  }

  #check(): void {
    const part = PARTS.find((name, index) => this.#counts[index + 1] > MOST_IN_FILE[name]);
    if (part) throw new Problem("too-large", `${this.#name}: has over ${MOST_IN_FILE[part]} ${part}; split the file`);
  }
}
