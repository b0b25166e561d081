import type { Socket } from "socket.io-client";
import type { Trip } from "../../../backend/protocol/trips.ts";
import type { Shift as Answer, ShiftMessages } from "../../../backend/protocol/vehicles.ts";
import { retryAfterMsOf } from "../../api/requests.ts";
import { backoffMs } from "../drive/backoff.ts";
import type { Shelf } from "../drive/shelf.ts";

/** Nothing is sent when a new day begins, or when no socket can be opened. */
const REFRESH_MS = 5 * 60_000;

export type Round = Answer["trips"][number];
export type ShiftNews = "newRound" | "roundChanged" | "roundRemoved";

export interface ShiftParts {
  socket: Socket<ShiftMessages>;
  shelf: Shelf<Answer>;
  read: () => Promise<Answer>;
  onChange: (news?: ShiftNews) => void;
}

const ordersOf = ({ via, lastStop, destination }: Round) => JSON.stringify([via, lastStop, destination]);

/** What the dispatcher has done, as against what the traffic or the driver has. */
function newsOf(before: Round[], after: Round[]): ShiftNews | undefined {
  const earlier = new Map(before.map((round) => [round.id, round]));
  if (after.some(({ id }) => !earlier.has(id))) return "newRound";
  const isGone = ({ id, status }: Round) => status !== "arrived" && !after.some((round) => round.id === id);
  if (before.some(isGone)) return "roundRemoved";
  const isChanged = (round: Round, was = earlier.get(round.id) ?? round) =>
    ordersOf(round) !== ordersOf(was) ||
    (round.reason === "replan" && round.seq === undefined && round.departAt !== was.departAt);
  return after.some((round) => isChanged(round)) ? "roundChanged" : undefined;
}

/** A vehicle's rounds of today, kept on the phone and read again whenever the server says that one has changed. */
export class Shift {
  /** Undefined until the server has answered once. */
  today?: Answer;
  /** The last try failed, so what is shown may be out of date. */
  stale = false;
  private readonly parts: ShiftParts;
  private reading = false;
  private wanted = false;
  private ended = false;
  private failures = 0;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(parts: ShiftParts) {
    this.parts = parts;
    this.today = parts.shelf.read();
    parts.socket.on("connect", this.refresh).on("shift", this.refresh).connect();
    this.refresh();
  }

  roundOf(id: string): Round | undefined {
    return this.today?.trips.find((round) => round.id === id);
  }

  readonly refresh = (): void => {
    this.wanted = true;
    if (!this.reading) void this.read();
  };

  /** For when there is a reason to think that the server is back. */
  reconnect(): void {
    const { socket } = this.parts;
    if (!socket.connected) socket.disconnect().connect();
    this.refresh();
  }

  /** Takes a revision that has come another way, such as in answer to a report. */
  take(trip: Trip): void {
    const { today } = this;
    const held = this.roundOf(trip.id);
    if (!today || !held || held.revision >= trip.revision) return;
    const revised = { ...trip, legs: trip.legs ?? held.legs, seq: held.seq ?? 0 };
    this.keep({ ...today, trips: today.trips.map((round) => (round === held ? revised : round)) });
  }

  end(): void {
    this.ended = true;
    clearTimeout(this.timer);
    this.parts.socket.off("connect", this.refresh).off("shift", this.refresh).disconnect();
  }

  private async read(): Promise<void> {
    this.reading = true;
    clearTimeout(this.timer);
    let againInMs = REFRESH_MS;
    try {
      while (this.wanted && !this.ended) {
        this.wanted = false;
        const answer = await this.parts.read();
        [this.stale, this.failures] = [false, 0];
        // The answer to a report may have overtaken this one.
        const newest = (round: Round, held = this.roundOf(round.id)) =>
          held && held.revision > round.revision ? held : round;
        this.keep({ ...answer, trips: answer.trips.map((round) => newest(round)) });
      }
    } catch (error) {
      againInMs = retryAfterMsOf(error) + backoffMs(++this.failures);
      this.stale = true;
      if (!this.ended) this.parts.onChange();
    }
    this.reading = false;
    if (!this.ended) this.timer = setTimeout(this.refresh, againInMs);
  }

  private keep(today: Answer): void {
    if (this.ended) return;
    const news = this.today && newsOf(this.today.trips, today.trips);
    this.today = today;
    this.parts.shelf.write(today);
    this.parts.onChange(news);
  }
}
