import { randomUUID } from "node:crypto";
import { closeSync, mkdirSync, openSync, readSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { Change } from "../events.ts";

export interface SpillOptions<Payload> {
  folder: string;
  /** Default: `v8.serialize`, which keeps no classes. */
  encode?(changes: readonly Change<Payload>[]): Uint8Array;
  decode?(bytes: Buffer): Change<Payload>[];
}

/** Changes that lie on disk, for as long as some queue holds them. */
export interface Spilled<Payload> {
  holders: number;
  read(): Change<Payload>[];
  release(): void;
}

interface File {
  descriptor: number;
  bytes: number;
  pieces: number;
}

/** Files are only appended to, and each is freed whole, so they are kept small. */
const FILE_BYTES = 8 * 2 ** 20;
const LEAST_FILES = 16;

/** The disk behind the queues. A file has no name once it is open, so not even a crash leaves one behind. */
export class Spill<Payload> {
  readonly #options: SpillOptions<Payload>;
  #file: File | undefined;
  bytes = 0;
  /** Why the last write failed. */
  trouble: string | undefined;

  constructor(options: SpillOptions<Payload>) {
    this.#options = options;
  }

  /** Gives nothing if there is no room or the write fails, and the changes must then stay in memory. */
  write(changes: readonly Change<Payload>[], mostBytes: number): Spilled<Payload> | undefined {
    if (this.bytes >= mostBytes) return undefined;
    try {
      const bytes = this.#options.encode?.(changes) ?? serialize(changes);
      if (this.bytes + bytes.length > mostBytes) return undefined;
      if (!this.#file || this.#file.bytes >= Math.min(FILE_BYTES, mostBytes / LEAST_FILES)) this.#file = this.#open();
      const piece = this.#append(this.#file, bytes);
      this.trouble = undefined;
      return piece;
    } catch (error) {
      this.trouble = error instanceof Error ? error.message : String(error);
      if (this.#file) this.#closeIfEmpty(this.#file);
      return undefined;
    }
  }

  #open(): File {
    mkdirSync(this.#options.folder, { recursive: true });
    const path = join(this.#options.folder, `queue-${randomUUID()}`);
    const descriptor = openSync(path, "wx+", 0o600);
    rmSync(path);
    return { descriptor, bytes: 0, pieces: 0 };
  }

  #append(file: File, bytes: Uint8Array): Spilled<Payload> {
    const [position, length] = [file.bytes, bytes.length];
    if (writeSync(file.descriptor, bytes, 0, length, position) < length) throw new Error("The disk is full");
    file.bytes += length;
    file.pieces++;
    this.bytes += length;
    const piece = {
      holders: 0,
      read: () => this.#read(file, position, length),
      release: () => {
        if (--piece.holders > 0) return;
        file.pieces--;
        this.#closeIfEmpty(file);
      },
    };
    return piece;
  }

  #read({ descriptor }: File, position: number, length: number): Change<Payload>[] {
    const bytes = Buffer.allocUnsafe(length);
    if (readSync(descriptor, bytes, 0, length, position) < length) throw new Error("A queue on disk was cut short");
    return this.#options.decode?.(bytes) ?? (deserialize(bytes) as Change<Payload>[]);
  }

  #closeIfEmpty(file: File): void {
    if (file.pieces > 0) return;
    closeSync(file.descriptor);
    this.bytes -= file.bytes;
    if (this.#file === file) this.#file = undefined;
  }
}
