/** Drives a fleet through one city on one clock, each with a tracker, and counts what is sent. */
import { parse, Problem } from "../../../backend/protocol/problem.ts";
import { Intent, Report } from "../../../backend/protocol/trips.ts";
import { detailsOf } from "../../../backend/server/trip-view.ts";
import { endOf, splitAtTime, startOf } from "../../../backend/trips/stretches.ts";
import { distanceM } from "../../../routing/graph/geo.ts";
import { positionOf } from "../../../routing/graph/measure.ts";
import { afterRefusal, routeOf, startTracking, track } from "../../../routing/tracking/tracker.ts";
import { openCity } from "./city.ts";

const LEASE_S = 600;
const HEARTBEAT_MS = 300_000;
/** socket.io's default. */
const PING_MS = 25_000;
const STEP_MS = 500;
const TICK_MS = 5000;
const SAMPLE_MS = 15_000;

const unlessRefused = (promise) =>
  promise.catch((error) => (error instanceof Problem ? undefined : Promise.reject(error)));

/** With a socket, a phone has each new plan at once. Without, it has it with the answer to its next message. */
export async function replay(map, drivers, { tolerances, socket }) {
  const waiting = drivers.toSorted((a, b) => b.departAt - a.departAt);
  const { traffic, time } = await openCity(map, waiting.at(-1).departAt);
  const { atlas, dispatcher, journal } = traffic;
  const tally = { trips: 0, unbooked: 0, refused: 0, fixes: 0, pings: 0, pushed: 0, sent: {} };
  const errorsM = { between: [], before: [] };
  const phones = new Set();

  function send(phone, kind) {
    tally.sent[kind] = (tally.sent[kind] ?? 0) + 1;
    phone.sentAt = time.now;
  }

  function adopt(phone, trip) {
    if (!trip || trip.revision === phone.revision) return false;
    phone.revision = trip.revision;
    phone.route = routeOf(detailsOf(trip, { atlas, now: time.now }));
    if (!trip.ended) phone.driver.guide(trip.plan.drive(atlas));
    return true;
  }

  async function book(driver) {
    const { start, destination } = driver;
    const booked = await unlessRefused(dispatcher.book(parse(Intent, { start, destination, leaseS: LEASE_S })));
    if (!booked) return void tally.unbooked++;
    const phone = { id: booked.trip.id, driver, state: startTracking() };
    tally.trips++;
    send(phone, "booking");
    adopt(phone, booked.trip);
    phones.add(phone);
  }

  function errorOf({ id }, truth) {
    const [behind, ahead] = splitAtTime(journal.live.get(id).trip.plan.drive(atlas), time.now);
    return distanceM(truth, positionOf(behind.length > 0 ? endOf(behind) : startOf(ahead), atlas));
  }

  async function report(phone, body) {
    send(phone, body.kind);
    const trip = await unlessRefused(dispatcher.report(phone.id, parse(Report, body)));
    if (adopt(phone, trip)) return;
    tally.refused++;
    phone.state = afterRefusal(phone.state);
  }

  async function takeFix(phone, truth) {
    const { id, driver } = phone;
    tally.fixes++;
    if (socket && !phone.state.arrived && adopt(phone, journal.live.get(id).trip)) tally.pushed++;
    const { state, reports } = track(
      phone.route,
      phone.state,
      { at: time.now, position: driver.blur(truth) },
      tolerances,
    );
    phone.state = state;
    for (const body of reports) await report(phone, body);
    if (state.arrived || time.now - phone.sentAt < HEARTBEAT_MS) return;
    if (socket) phone.sentAt = time.now;
    else send(phone, "heartbeat");
    adopt(phone, await dispatcher.heartbeat(id));
  }

  async function step(phone) {
    const { driver, state } = phone;
    const elapsedMs = time.now - driver.departAt;
    if (socket && !state.arrived && elapsedMs > 0 && elapsedMs % PING_MS === 0) tally.pings++;
    const [fixDue, halfway] = [elapsedMs % driver.everyMs === 0, elapsedMs % SAMPLE_MS === SAMPLE_MS / 2];
    if (!fixDue && !halfway) return;
    const truth = driver.truthAt(time.now);
    if (!truth) {
      // The driver ends a trip that the tracker has not.
      if (!state.arrived) await report(phone, { kind: "arrived" });
      return void phones.delete(phone);
    }
    if (halfway) return void errorsM.between.push(errorOf(phone, truth));
    if (elapsedMs > 0 && elapsedMs % SAMPLE_MS === 0) errorsM.before.push(errorOf(phone, truth));
    await takeFix(phone, truth);
  }

  while (phones.size > 0 || waiting.length > 0) {
    if (time.now % TICK_MS === 0) await dispatcher.tick();
    while (waiting.at(-1)?.departAt <= time.now) await book(waiting.pop());
    for (const phone of phones) await step(phone);
    time.now = phones.size > 0 ? time.now + STEP_MS : (waiting.at(-1)?.departAt ?? time.now);
  }
  await journal.close();
  return { ...tally, errorsM, messages: Object.values(tally.sent).reduce((sum, count) => sum + count, 0) };
}
