import { io } from "socket.io-client";
import { HistoryTable } from "../../../backend/stream/history-table.ts";
import { readEvent } from "../../support/subscriber.ts";

/** A subscriber that comes back with its cursor whenever it is cut off or refused. */
export class Follower {
  table = new HistoryTable();
  /** The table is whole from this time on: the first CTI since it was last begun. */
  since;
  resumes = 0;
  /** What it has been sent that the model does not allow. */
  complaint;
  #cursor;
  #socket;
  #retry;

  constructor(url, topic) {
    this.topic = topic;
    const options = { transports: ["websocket"], forceNew: true, reconnectionDelay: 100, reconnectionDelayMax: 500 };
    this.#socket = io(url, options)
      .on("connect", () => this.#subscribe())
      .on("events", (message) => this.#take(message));
  }

  close() {
    clearTimeout(this.#retry);
    this.#socket.close();
  }

  #subscribe() {
    clearTimeout(this.#retry);
    if (this.#cursor) this.resumes++;
    this.#socket.emit("subscribe", { ...this.topic, after: this.#cursor }, ({ error }) => error && this.#tryLater());
  }

  #tryLater() {
    this.#retry = setTimeout(() => this.#socket.connected && this.#subscribe(), 200);
  }

  #take({ reset, events, cursor, stopped }) {
    // A query's cursors last only as long as its thread does. The others' must outlast every fault.
    if (reset && !this.topic.query) this.complaint ??= "was made to begin again";
    if (reset) [this.table, this.since] = [new HistoryTable(), undefined];
    try {
      const read = events.map(readEvent);
      this.table.fold(read);
      this.since ??= read.find(({ kind }) => kind === "cti")?.time;
    } catch (error) {
      this.complaint ??= error.message;
    }
    this.#cursor = cursor;
    if (stopped) this.#tryLater();
  }
}
