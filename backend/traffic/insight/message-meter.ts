import type { Messages } from "../../protocol/insight.ts";
import { writeTime } from "../../protocol/values.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import type { Chronicle, RevisionCounts } from "./chronicle.ts";
import { rounded } from "./steps.ts";
import type { Viewpoint, ViewpointParts } from "./viewpoint.ts";

const COUNTED_MINUTES = 60;
/** Thirty days. */
const MOST_MINUTES = 43_200;
const NONE: RevisionCounts = { reports: 0, advice: 0 };

const minuteAt = (time: number) => Math.floor(time / MINUTE_MS);

/** Counts what drivers send, against what trackers on the same vehicles would have. */
export class MessageMeter {
  readonly #chronicle: Chronicle;
  readonly #journal: ViewpointParts["journal"];
  /** Of the minutes that the log has passed, which never change. So each is read from the store once. */
  readonly #revisions = new Map<number, RevisionCounts>();
  readonly #heartbeats = new Map<number, number>();
  #heartbeatsFrom: number;
  /** Each node counts those that come to it. */
  readonly #heartbeatsIn: (minutes: number[]) => Promise<{ count: number; from: number }[]>;

  constructor({ chronicle, dispatcher, journal, duty }: ViewpointParts) {
    this.#chronicle = chronicle;
    this.#journal = journal;
    this.#heartbeatsFrom = dispatcher.now;
    this.#heartbeatsIn = duty.everywhere("heartbeats", (minutes: number[]) => ({
      count: minutes.reduce((sum, minute) => sum + (this.#heartbeats.get(minute) ?? 0), 0),
      from: this.#heartbeatsFrom,
    }));
    dispatcher.on("heartbeat", () => this.#countHeartbeat(minuteAt(dispatcher.now)));
  }

  /** From the whole minute an hour before a time, up to that time. */
  async hourUpTo(to: number, fixEveryS: number, view: Viewpoint): Promise<Messages> {
    const from = Math.max(0, minuteAt(to) - COUNTED_MINUTES) * MINUTE_MS;
    const minutes = Array.from({ length: minuteAt(to) - minuteAt(from) + 1 }, (_, index) => minuteAt(from) + index);
    const [{ bookings }, { drivingMs }, revisions, heard] = await Promise.all([
      view.census(from, to + 1),
      view.census(from, to),
      this.#revisionsIn(minutes, to, view),
      this.#heartbeatsIn(minutes),
    ]);
    const reports = revisions.reduce((sum, counts) => sum + counts.reports, 0);
    const heartbeats = heard.reduce((sum, { count }) => sum + count, 0);
    const [fixes, sent] = [Math.round(drivingMs / 1000 / fixEveryS), bookings + reports + heartbeats];
    return {
      from: writeTime(from),
      to: writeTime(to),
      certainty: view.certaintyOf(to),
      drivingS: Math.round(drivingMs / 1000),
      fixEveryS,
      fixes,
      bookings,
      reports,
      heartbeats,
      heartbeatsFrom: writeTime(Math.max(...heard.map((one) => one.from))),
      sent,
      savedShare: fixes > 0 ? rounded(1 - sent / fixes, 3) : null,
      advice: revisions.reduce((sum, counts) => sum + counts.advice, 0),
    };
  }

  #countHeartbeat(minute: number): void {
    this.#heartbeats.set(minute, (this.#heartbeats.get(minute) ?? 0) + 1);
    if (this.#heartbeats.size <= MOST_MINUTES) return;
    const [oldest] = this.#heartbeats.keys();
    this.#heartbeats.delete(oldest);
    this.#heartbeatsFrom = (oldest + 1) * MINUTE_MS;
  }

  async #revisionsIn(minutes: number[], to: number, { mark }: Viewpoint): Promise<RevisionCounts[]> {
    await this.#journal.confirmed();
    const isOver = (minute: number) => minute < minuteAt(Math.min(to, mark.knownAt));
    const kept = minutes.map((minute) => (isOver(minute) ? this.#revisions.get(minute) : undefined));
    const from = minutes[kept.indexOf(undefined)] * MINUTE_MS;
    const read = await this.#chronicle.revisionCounts(from, to + 1, mark.position);
    if (this.#revisions.size > MOST_MINUTES) this.#revisions.clear();
    return minutes.map((minute, index) => {
      const counts = kept[index] ?? read.get(minute) ?? NONE;
      if (isOver(minute)) this.#revisions.set(minute, counts);
      return counts;
    });
  }
}
