import type { SegmentIndex } from "../../../routing/graph/roads.ts";
import type { Network } from "../../trips/situation.ts";
import { splitAtTime, type Stretch } from "../../trips/stretches.ts";
import { MINUTE_MS, type Trip } from "../../trips/trip.ts";
import type { LiveWindow } from "../live-window.ts";
import { driverOf } from "./drivers.ts";
import type { Forecast } from "./forecast.ts";
import { Learner } from "./learner.ts";
import { Witnesses } from "./witnesses.ts";

/** How far one report moves the belief in a hold-up towards what it says, and how far one silent vehicle does. */
const REPORT_GAIN = 0.6;
const SILENCE_GAIN = 0.25;
/** A vehicle may be this far off its plan and say nothing. */
const TOLERANCE_MS = 30_000;
/** By this long after its plan has it somewhere, a vehicle that was not there would have said so. */
const SILENCE_MS = 45_000;
const SILENT_ARRIVAL_MS = 5 * MINUTE_MS;
const LONGEST_HOLD_UP_MS = 10 * MINUTE_MS;
/** Lateness of up to this much is put down to the driver and to the signals. */
const LUCK_MS = 15_000;

/** Turns what vehicles say, and what they leave unsaid, into knowledge of the roads. */
export class Evidence {
  readonly #forecast: Forecast;
  readonly #network: Network;
  readonly #learner: Learner;
  readonly #witnesses = new Witnesses();
  readonly #heldUp = new Set<SegmentIndex>();

  constructor(forecast: Forecast, network: Network) {
    this.#forecast = forecast;
    this.#network = network;
    this.#learner = new Learner(forecast, network);
  }

  /** Takes in one revision of a trip. Only a vehicle that was moving with the traffic says what is typical. */
  report(before: Trip, after: Trip): void {
    const at = after.effectiveAt;
    const arrived = after.reason === "arrived";
    const sighted = after.sightedAt === at && (after.reason === "progress" || after.reason === "off-route");
    const from = Math.max(before.plan.departAt, before.sightedAt ?? 0, before.stop?.until ?? 0);
    if (!(arrived || sighted) || before.ended || before.blockedBy || at <= from) return;
    // One that says it has arrived long before it could have has parked somewhere else.
    if (arrived && at - from < (before.plan.arriveAt - from) / 2 - TOLERANCE_MS) return;

    const whole = arrived ? before.plan.drive(this.#network) : splitAtTime(after.plan.drive(this.#network), at)[0];
    const drive = splitAtTime(whole, from)[1];
    if (!this.#isSound(drive)) return;
    const inTraffic = before.controls.speed.model === "forecast";
    const teaches = this.#forecast.drivers.mayTeach(after, after.knownAt);
    const surpriseMs =
      inTraffic && teaches ? this.#learner.learn(drive, from, at) : after.plan.arriveAt - before.plan.arriveAt;
    if (surpriseMs < 0) return teaches ? this.#ease(drive, -surpriseMs, at) : undefined;
    // Lateness at the very start, or at a planned stop, is a late departure.
    const setOff = whole.findLast(({ parked }) => parked) ?? whole[0];
    if (after.reason === "progress" && setOff.segment !== whole[whole.length - 1].segment)
      this.#holdUp(whole, inTraffic, at, driverOf(after));
  }

  /** Takes in that a vehicle with no trip drove these spans, with the traffic, from one time to another. */
  observed(spans: readonly Stretch[], from: number, to: number): void {
    if (to > from && this.#isSound(spans)) this.#learner.learn(spans, from, to);
  }

  /** Takes in that nobody reported anything but what `report` was given during `(from, to]`. */
  silence(from: number, to: number, live: LiveWindow): void {
    const { knowledge, drivers } = this.#forecast;
    const heldUp = this.#heldUp;
    for (const segment of heldUp) if (knowledge.holdUpMs(segment, to) === 0) heldUp.delete(segment);
    const passing = heldUp.size > 0 ? live.ledger.plansDuring(from - SILENCE_MS, to - SILENCE_MS + 1, heldUp) : [];
    // What is left of an erased trip cannot speak, so its silence says nothing.
    const erased = new Set(passing.length > 0 ? live.pieces() : []);
    const believed = passing.filter((plan) => !drivers.ignores(plan) && !erased.has(plan));
    for (const { segment, enterAt, exitAt } of believed.flatMap((plan) => plan.bookings(heldUp))) {
      const sinceReport = enterAt > knowledge.data.holdUpAt[segment];
      if (!sinceReport || exitAt <= from - SILENCE_MS || exitAt > to - SILENCE_MS) continue;
      // It would have spoken if the hold-up had cost it much more than its plan allowed.
      const unfeltMs = this.#forecast.travelTime(segment, enterAt) - (exitAt - enterAt);
      const feltShare = 1 - SILENCE_GAIN * Math.min(1, Math.max(0, unfeltMs / TOLERANCE_MS));
      knowledge.data.holdUpMs[segment] *= feltShare;
    }

    const arrived = live.arriving(from - SILENT_ARRIVAL_MS, to - SILENT_ARRIVAL_MS);
    for (const trip of arrived) {
      const { plan, ended, controls, sightedAt = 0, stop, blockedBy } = trip;
      const settledAt = plan.arriveAt + SILENT_ARRIVAL_MS;
      if (settledAt <= from || settledAt > to || ended || stop || blockedBy || controls.speed.model !== "forecast")
        continue;
      const since = Math.max(plan.departAt, sightedAt);
      const drive = splitAtTime(plan.drive(this.#network), since)[1];
      if (this.#isSound(drive) && to - since < 30 * MINUTE_MS && drivers.mayTeach(trip, to))
        this.#learner.learn(drive, since, plan.arriveAt, TOLERANCE_MS);
    }
  }

  #isSound(drive: readonly Stretch[]): boolean {
    return drive.length > 0 && !drive.some(({ segment, broken }) => broken || this.#network.isRetired(segment));
  }

  /** A corrected plan has a late vehicle lose its time on the segment where it reported. */
  #holdUp(drive: readonly Stretch[], inTraffic: boolean, at: number, driver?: string): void {
    const { knowledge } = this.#forecast;
    const { segment } = drive[drive.length - 1];
    const visit = drive.slice(drive.findLastIndex((stretch) => stretch.segment !== segment) + 1);
    const believedMs = knowledge.holdUpMs(segment, at);
    const usualMs = inTraffic
      ? this.#forecast.travelTime(segment, visit[0].enterAt) - knowledge.holdUpMs(segment, visit[0].enterAt)
      : 0;
    const spentMs = visit.reduce(
      (sum, { fromM, toM, enterAt, exitAt }) => (inTraffic || fromM === toM ? sum + exitAt - enterAt : sum),
      0,
    );
    const share = (visit[visit.length - 1].toM - visit[0].fromM) / (this.#network.lengthOf(segment) || 1);
    const claimedMs = Math.min(LONGEST_HOLD_UP_MS, spentMs - usualMs * share - LUCK_MS);
    const lostMs = claimedMs > 0 ? this.#witnesses.hear(segment, { driver, lostMs: claimedMs, at }) : 0;
    // It is still there, so it can only say that the hold-up is at least this long.
    if (lostMs <= 0) return;
    knowledge.setHoldUp(segment, believedMs + REPORT_GAIN * Math.max(0, lostMs - believedMs), at);
    this.#heldUp.add(segment);
  }

  /** A vehicle that is early has not met all the hold-ups that were believed in. */
  #ease(drive: readonly Stretch[], gainedMs: number, at: number): void {
    const { knowledge } = this.#forecast;
    const segments = [...new Set(drive.slice(0, -1).map(({ segment }) => segment))];
    const believedMs = segments.reduce((sum, segment) => sum + knowledge.holdUpMs(segment, at), 0);
    if (believedMs === 0) return;
    for (const segment of segments)
      knowledge.data.holdUpMs[segment] *= 1 - REPORT_GAIN * Math.min(1, gainedMs / believedMs);
  }
}
