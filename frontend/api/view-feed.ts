import { inflateSync } from "fflate";
import { foldFrame, readFrame, type FrameBody } from "../../backend/protocol/view-frame.ts";
import type { FrameHeader, ViewRequest } from "../../backend/protocol/view.ts";
import type { ProblemDetails } from "../../backend/protocol/problem.ts";
import { explain, Refusal, type Failure } from "./requests.ts";
import type { EventSocket } from "./subscriptions.ts";

export type View = Omit<ViewRequest, "id" | "at" | "knownAt"> & { at?: number; knownAt?: number };

/** The latest frame, and the view that it answers. */
export interface Shown {
  view: View;
  header: FrameHeader;
  /** The same object for as long as the picture is the same. */
  body: FrameBody;
}

/** States the page's view to the server, across reconnections, and folds the frames that come back. */
export class ViewFeed {
  /** Of each segment, as of the latest frame. */
  values: Int16Array;
  shown?: Shown;
  failure?: Failure;
  /** Frames may tell of an opened direction before the page has heard of it. */
  private room: Int16Array;
  private readonly socket: EventSocket;
  private readonly listeners = new Set<() => void>();
  /** The views that a frame may still answer, by their ids. */
  private readonly stated = new Map<number, View>();
  private latest = 0;
  private wanted?: View;
  private playedAt?: number;

  constructor(socket: EventSocket, segmentCount: number) {
    this.socket = socket;
    this.values = this.room = new Int16Array(segmentCount);
    socket.on("connect", () => this.refresh());
    socket.on("view-failed", ({ view, error }) => this.fail(view, error));
    socket.on("frame", (header, packed, acknowledge) => {
      // A hidden page gets no animation frame, and so no more of the server's until it is seen again.
      requestAnimationFrame(() => acknowledge());
      this.take(header, packed ? readFrame(inflateSync(new Uint8Array(packed))) : undefined);
    });
  }

  /** Whether the latest view is still to be answered. */
  get behind(): boolean {
    return !this.socket.connected || (this.shown?.header.view !== this.latest && !this.failure);
  }

  /** Sets how many segments `values` has. */
  show(segmentCount: number): void {
    this.makeRoom(segmentCount);
    if (segmentCount !== this.values.length) this.values = this.room.subarray(0, segmentCount);
  }

  look(view: View): void {
    this.wanted = view;
    queueMicrotask(() => this.state());
  }

  /** Overrules the view's time, for playing, until it is given `undefined`. */
  playAt(at: number | undefined): void {
    this.playedAt = at;
    queueMicrotask(() => this.state());
  }

  /** Asks for a frame now, and not at the server's next beat. */
  refresh(): void {
    this.state(true);
  }

  /** Tells of each frame, failure and new view, until the returned function is called. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  private makeRoom(segmentCount: number): void {
    if (segmentCount <= this.room.length) return;
    const held = this.room;
    (this.room = new Int16Array(segmentCount)).set(held);
    this.values = this.room.subarray(0, this.values.length);
  }

  private state(again = false): void {
    if (!this.wanted || !this.socket.connected) return;
    const view = { ...this.wanted, at: this.playedAt ?? this.wanted.at };
    if (!again && JSON.stringify(view) === JSON.stringify(this.stated.get(this.latest))) return;
    const id = ++this.latest;
    this.stated.set(id, view);
    this.socket.emit("view", { ...view, id }, ({ error }) => error && this.fail(id, error));
    this.tell();
  }

  private take(header: FrameHeader, body: FrameBody | undefined): void {
    this.makeRoom((body?.segments.at(-1) ?? 0) + 1);
    if (body) foldFrame(this.room, body);
    const [view, latestBody] = [this.stated.get(header.view), body ?? this.shown?.body];
    if (!view || !latestBody) return;
    for (const id of this.stated.keys()) if (id < header.view) this.stated.delete(id);
    this.shown = { view, header, body: latestBody };
    if (header.view === this.latest) this.failure = undefined;
    this.tell();
  }

  private fail(id: number, problem: ProblemDetails): void {
    if (id !== this.latest) return;
    this.failure = explain(new Refusal(problem));
    this.tell();
  }

  private tell(): void {
    for (const listener of this.listeners) listener();
  }
}
