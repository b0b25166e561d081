import type { Journal } from "../traffic/journal.ts";
import { Turns } from "../traffic/turns.ts";
import type { LogStream } from "./log-stream.ts";
import { floorAt, type Referee } from "./referee.ts";
import type { Scribe } from "./scribe.ts";

/** The stream keeps between one and two of these. A node that is away for longer begins again from history. */
const TAIL_MS = 120_000;

interface Parts {
  journal: Journal;
  stream: LogStream;
  referee: Referee;
  scribe: Scribe;
  isHolder: () => boolean;
}

/** Drops from the stream what history has. It says so in the log first, and older decisions are blank from then on. */
export class Trimmer {
  readonly #parts: Parts;
  readonly #turns = new Turns();
  readonly #timer: NodeJS.Timeout;

  constructor(parts: Parts, onFailure: (cause: unknown) => void) {
    this.#parts = parts;
    let aged = 0;
    this.#timer = setInterval(() => {
      // The last floor's own note is not worth another.
      if (parts.isHolder() && aged > parts.referee.floor + 1) this.dropUpTo(aged).catch(onFailure);
      aged = parts.scribe.written;
    }, TAIL_MS);
  }

  /** For the holder. It waits for history to have that position. */
  dropUpTo(position: number): Promise<void> {
    const { journal, stream, referee, scribe } = this.#parts;
    return this.#turns.take(async () => {
      await journal.answer(() => {
        const { mark } = journal.live;
        const record = { position: mark.position + 1, knownAt: mark.knownAt, cti: mark.cti };
        if (referee.floor < position) journal.append({ ...record, note: floorAt(position) }, true);
      });
      // With the note, since a node that joins takes the floor from history.
      await scribe.reach();
      await stream.dropUpTo(position);
    });
  }

  close(): void {
    clearInterval(this.#timer);
  }
}
