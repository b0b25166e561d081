import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { constants, deflateRaw } from "node:zlib";
import { writeFrame, type FrameBody } from "../../protocol/view-frame.ts";
import type { FrameHeader, View } from "../../protocol/view.ts";
import type { Lengths } from "../../trips/plan.ts";
import { isShown, shownTotal } from "../suppression.ts";
import type { InView, Sight } from "./sight.ts";
import type { Picture } from "./studio.ts";
import { follow } from "./vehicles.ts";

/** A viewer that would take more gets fewer frames, each of them still exact. */
const BYTES_PER_S = 36_000;
/** What a viewer can save up, so that the first steps after a rest are not held back. */
const BURST_BYTES = 100_000;
/** The header, and the framing of socket.io and the WebSocket. */
const ENVELOPE_BYTES = 220;
/** A viewer rests for so many times as long as its frame took, which leaves most of the thread to live work. */
const REST_SHARE = 2;
/** A frame that took longer than this was waiting for the store, and not working. */
const MOST_WORK_MS = 100;

/** The other end. */
export interface Screen {
  /** With it, a segment that has fewer vehicles is sent as empty, and no vehicle is followed. Pictures are shared whole. */
  leastCount?: number;
  /** Resolves when the frame has been taken. */
  show(header: FrameHeader, body: Uint8Array | null): Promise<void>;
  fail(view: number, error: unknown): void;
}

export interface ViewerParts {
  pictureOf(view: View): Promise<Picture>;
  stamps(): Pick<FrameHeader, "cursor" | "incidents">;
  sight: Sight;
  lengths: Lengths;
}

/**
 * One viewer's stream of frames. It holds what the viewer has, and no queue: when the last frame has been taken, the
 * next is made from the latest view and the state at that time, so a slow viewer skips what it had no time for.
 */
export class Viewer {
  readonly #parts: ViewerParts;
  readonly #screen: Screen;
  #view?: View;
  #held?: Int16Array;
  #shown?: { view: View; key: string; header: string };
  #due = false;
  #running = false;
  /** When the bytes sent so far will have been earned. */
  #paidAt = -Infinity;

  constructor(parts: ViewerParts, screen: Screen) {
    this.#parts = parts;
    this.#screen = screen;
  }

  /** Without a view it sends nothing, and the next view begins with a whole frame. */
  look(view: View | undefined): void {
    this.#view = view;
    if (!view) this.#held = this.#shown = undefined;
    this.wake();
  }

  /** Sends a frame if anything has changed, as soon as the viewer can take one. */
  wake(): void {
    this.#due = true;
    if (!this.#running) void this.#run();
  }

  async #run(): Promise<void> {
    this.#running = true;
    for (let view; this.#due && (view = this.#view);) {
      this.#due = false;
      try {
        await this.#send(view);
      } catch (error) {
        this.#held = this.#shown = undefined;
        this.#screen.fail(view.id, error);
      }
    }
    this.#running = false;
  }

  async #send(view: View): Promise<void> {
    const began = performance.now();
    const picture = await this.#parts.pictureOf(view);
    if (!this.#view) return;
    const { key, at, finalUntil, believed } = picture;
    const { leastCount } = this.#screen;
    const vehicles = leastCount === undefined ? picture.vehicles : shownTotal(picture.scene.counts, leastCount);
    const header = { view: view.id, at, finalUntil, vehicles, believed, leastCount, ...this.#parts.stamps() };
    const last = this.#shown;
    const isSame = last?.view === view && last.key === key;
    this.#shown = { view, key, header: JSON.stringify(header) };
    if (isSame && last.header === this.#shown.header) return;

    const written = isSame ? null : writeFrame(this.#parts.sight.numbered(this.#bodyOf(view, picture)));
    const workMs = Math.min(MOST_WORK_MS, performance.now() - began);
    // Gaps and small counts seldom repeat in runs, so looking for repeats makes them larger.
    const body = written && (await promisify(deflateRaw)(written, { strategy: constants.Z_HUFFMAN_ONLY }));
    const now = performance.now();
    const msOf = (bytes: number) => (1000 * bytes) / BYTES_PER_S;
    this.#paidAt = Math.max(this.#paidAt, now - msOf(BURST_BYTES)) + msOf(ENVELOPE_BYTES + (body?.length ?? 0));
    await Promise.all([
      this.#screen.show(header, body),
      sleep(Math.max(this.#paidAt - now, REST_SHARE * workMs), undefined, { ref: false }),
    ]);
  }

  #bodyOf(view: View, { values, scene }: Picture): FrameBody {
    const inView = this.#parts.sight.of(view.bbox);
    const rate = view.at === undefined ? 1 : view.rate;
    const { leastCount } = this.#screen;
    const isTold: InView = (segment) => isShown(scene.counts[segment], leastCount) && inView(segment);
    const most = leastCount === undefined ? view.vehicles : 0;
    return { ...this.#changesTo(values, isTold), ...follow(scene, inView, most, rate, this.#parts.lengths) };
  }

  /** The changes, or the whole picture if that is the shorter list, as it is after a long step. */
  #changesTo(values: Int16Array, inView: InView): Pick<FrameBody, "whole" | "segments" | "values"> {
    const isFirst = this.#held?.length !== values.length;
    const held = (this.#held = this.#held && !isFirst ? this.#held : new Int16Array(values.length));
    const [changed, occupied]: number[][] = [[], []];
    for (let segment = 0; segment < values.length; segment++) {
      const value = values[segment] !== 0 && inView(segment) ? values[segment] : 0;
      if (value !== 0) occupied.push(segment);
      if (value !== held[segment]) changed.push(segment);
      held[segment] = value;
    }
    const whole = isFirst || occupied.length < changed.length;
    const segments = whole ? occupied : changed;
    return { whole, segments, values: segments.map((segment) => held[segment]) };
  }
}
