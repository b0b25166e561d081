import type { Problem } from "../protocol/problem.ts";
import type { Applied, LiveWindow } from "./live-window.ts";
import type { LogRecord, Mark } from "./log.ts";

/** What a writer needs of its journal. */
export interface Announcer {
  readonly live: LiveWindow;
  readonly committed: Mark;
  announce(group: readonly Applied[]): void;
  emit(event: "failed", cause: unknown): unknown;
  emit(event: "recovered"): unknown;
  emit(event: "timed", seconds: number): unknown;
}

/** How a journal's records get into the log: straight into one store, or through a stream that other nodes share. */
export interface Writer {
  /** Memory shows a record only once it is committed. Until then it counts for the forecast alone. */
  readonly defers: boolean;
  /** Why nothing is being written, while that is so. */
  readonly refusal: Problem | undefined;
  /** How many of this writer's records await their commit. */
  readonly uncommitted: number;
  /** A name for the next record, which no other record has. */
  readonly nextSerial: number | string;

  /**
   * A writer that shares its log gives a promise of whether the record was kept. It is not if another writer got in
   * first, and then memory has what that one wrote. `onDuty` is for what only the holder of the `Duty` may write.
   */
  append(record: LogRecord, onDuty: boolean): Promise<boolean> | undefined;
  /** Resolves once all that it has been given is settled, and rejects if some of that may be lost. */
  settled(): Promise<void>;
  /** Resolves once memory has all that other writers had committed before the call. */
  catchUp?(): Promise<void>;
  /** Whether it can write. */
  check(): Promise<boolean>;
  /** Commits what is pending, and takes no more. */
  close(): Promise<void>;
}
