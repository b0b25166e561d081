import { Duplex } from "node:stream";
import type { MessagePort } from "node:worker_threads";

/** The first byte of the messages after which a client waits for an answer: Sync and Query. Then Terminate. */
const [SYNC, QUERY, TERMINATE] = ["S", "Q", "X"].map((letter) => letter.charCodeAt(0));
/** The opening message has no type, and begins with the high byte of its length. */
const STARTUP = 0;

/**
 * What `pg` takes for a TCP socket, leading instead to a worker's message port, so that no other process can reach
 * the embedded database. It passes on whole exchanges, since PGlite cannot wait for the rest of one after an error.
 */
export class PortSocket extends Duplex {
  readonly #port: MessagePort;
  readonly #exchange: Buffer[] = [];

  constructor(port: MessagePort) {
    super();
    this.#port = port;
    port.on("message", (bytes: Uint8Array) => this.push(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)));
    port.on("close", () => this.destroy());
  }

  connect(): void {
    queueMicrotask(() => this.emit("connect"));
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  /** `pg` writes one message at a time. */
  override _write(message: Buffer, _: BufferEncoding, done: () => void): void {
    if (message[0] !== TERMINATE) this.#exchange.push(message);
    if (message[0] === SYNC || message[0] === QUERY || message[0] === STARTUP) {
      this.#port.postMessage(Buffer.concat(this.#exchange.splice(0)));
    }
    done();
  }

  override _final(done: () => void): void {
    this.#port.close();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#port.close();
    done(error);
  }
}
