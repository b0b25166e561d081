import fc from "fast-check";
import { expect, test } from "vitest";
import { Problem } from "../../../backend/protocol/problem.ts";
import { detailsOf } from "../../../backend/server/trip-view.ts";
import { HistoryTable } from "../../../backend/stream/history-table.ts";
import { runs } from "../../support/chance.ts";
import { intentOf, intents, reportOf, reports, roundReports, rounds, waits } from "../../support/commands.ts";
import { useDatabase } from "../../support/databases.ts";
import { findProgram } from "../../support/programs.ts";
import { at } from "../../support/times.ts";
import { drawTown } from "../../support/town.ts";

const town = await drawTown();
// A server answers these many small questions in a fraction of the time. The store's own tests run on both databases.
const stored = useDatabase(findProgram("initdb"));
const IDS = ["a", "b", "c", "d"];
const TOPICS = [{ road: "High Street" }, { road: "Rua de Camões" }, { segment: town.segment("BC") }, { trip: "a" }];

const id = fc.constantFrom(...IDS);
const commands = fc.oneof(
  { weight: 3, arbitrary: fc.record({ book: fc.oneof(intents, intents, rounds), id }) },
  { weight: 7, arbitrary: fc.record({ report: fc.oneof(reports, reports, roundReports), id }) },
  { weight: 5, arbitrary: fc.record({ wait: waits }) },
  { weight: 2, arbitrary: fc.record({ toggle: fc.nat(TOPICS.length - 1) }) },
  fc.record({ restart: fc.constant(true) }),
);

/** Every booking of every trip, taken from the trips as the interface shows them. */
async function bookingsOf({ trips, atlas }, mark) {
  const found = await Promise.all(IDS.map((one) => trips.find(one, mark)));
  return found.filter(Boolean).flatMap((trip) =>
    detailsOf(trip, { atlas, now: 0 }).segments.map(({ id, name, enterAt, exitAt }) => {
      return { trip: trip.id, segment: id, road: name, start: Date.parse(enterAt), end: Date.parse(exitAt) };
    }),
  );
}

const about = (bookings, topic) =>
  bookings.filter((booking) => Object.entries(topic).every(([key, value]) => booking[key] === value));
const covering = (bookings, time) => bookings.filter(({ start, end }) => start <= time && time < end);
const cut = (rows, from) =>
  rows.filter(({ end }) => end > from).map(({ start, end, payload }) => [Math.max(from, start), end, payload.count]);

/** Counts again at every instant at which anything begins or ends. */
function naiveTimeline(bookings, from) {
  const times = [...new Set([from, ...bookings.flatMap(({ start, end }) => [start, end])])]
    .filter((time) => time >= from)
    .sort((a, b) => a - b);
  const counts = times
    .map((time) => [time, covering(bookings, time).length])
    .filter(([, count], i, all) => count !== all[i - 1]?.[1]);
  return counts.flatMap(([start, count], i) => (count > 0 ? [[start, counts[i + 1][0], count]] : []));
}

async function checkAnswers({ occupancy, atlas }, mark, bookings, from) {
  for (const topic of [...TOPICS.slice(0, 3), {}]) {
    const rows = await occupancy.during(from, Infinity, atlas.segmentsOf(topic), mark);
    expect(cut(rows, from)).toEqual(naiveTimeline(about(bookings, topic), from));
  }
  for (const time of [from, mark.knownAt, bookings.at(-1)?.start ?? from]) {
    const counts = [];
    (await occupancy.at(time, undefined, mark)).forEach((count, segment) => {
      if (count !== 0) counts.push(...Array(count).fill(atlas.idOf(segment)));
    });
    expect(counts.sort()).toEqual(
      covering(bookings, time)
        .map(({ segment }) => segment)
        .sort(),
    );
  }
}

/** A subscriber that comes and goes, and resumes by its cursor. Its fold fails on any event behind a CTI. */
function subscriberTo(topic) {
  const self = {
    table: new HistoryTable(),
    async connect(traffic) {
      self.subscription = await traffic.subscribe({ ...topic, after: self.cursor }).catch(refused);
      self.subscription?.start(({ cursor, events, reset }) => {
        if (reset || !self.cursor) [self.table, self.since] = [new HistoryTable(), events.at(-1).time];
        self.cursor = cursor;
        self.inbox.push(...events);
      });
    },
    inbox: [],
    disconnect: () => (self.subscription = self.subscription?.end()),
    check(bookings) {
      const { rows } = self.table.fold(self.inbox.splice(0));
      if (!self.subscription) return;
      const own = about(bookings, topic);
      if (!topic.trip) return expect(cut(rows, self.since)).toEqual(naiveTimeline(own, self.since));
      const lasting = own.filter(({ start, end }) => start < end && end >= self.since);
      expect(rows.map(({ start, end, payload }) => ({ ...payload, start, end }))).toEqual(lasting);
    },
  };
  return self;
}

function refused(error) {
  if (!(error instanceof Problem) || error.code === "unavailable") throw error;
}

test("after any commands and restarts, the ledger, the store, the folded events and a naive count agree", async () => {
  const seen = { forgotten: 0, revisions: 0 };
  const agree = fc.asyncProperty(fc.array(commands, { minLength: 25, maxLength: 45 }), async (sequence) => {
    await stored.clear();
    let traffic = await stored.start(town);
    const subscribers = TOPICS.map(subscriberTo);
    await Promise.all(subscribers.map((subscriber) => subscriber.connect(traffic)));
    const believed = new Map();

    for (const { book, report, id, wait, toggle, restart } of sequence) {
      const { dispatcher } = traffic;
      if (book) await dispatcher.book({ ...intentOf(book, town, dispatcher.now), id }).catch(refused);
      if (report) await dispatcher.report(id, reportOf(report, town, dispatcher.now)).catch(refused);
      if (wait) await dispatcher.setClock(dispatcher.now + wait);
      if (subscribers[toggle]?.subscription) subscribers[toggle].disconnect();
      else await subscribers[toggle]?.connect(traffic);
      if (restart) {
        traffic = await stored.start(town);
        expect(traffic.dispatcher.now).toBe(dispatcher.now);
        for (const subscriber of subscribers) await subscriber.connect(traffic);
      }

      const { mark, horizon, size } = traffic.journal.live;
      const bookings = await bookingsOf(traffic, mark);
      for (const { trip, start, end } of bookings)
        if (start < end) expect(covering(about(bookings, { trip }), start)).toHaveLength(1);
      await checkAnswers(traffic, mark, bookings, horizon);
      for (const subscriber of subscribers) subscriber.check(bookings);
      believed.set(mark.knownAt, { bookings, cti: mark.cti });
      // An open stop that was reported five minutes late is prolonged as of this same instant.
      if (traffic.journal.live.nextDue(mark.knownAt)) believed.delete(mark.knownAt);
      if (new Set(bookings.map(({ trip }) => trip)).size > size) seen.forgotten++;
    }

    traffic = await stored.start(town);
    seen.revisions += (await traffic.trips.revisions(undefined, 1000)).trips.length;
    for (const [knownAt, { bookings, cti }] of believed) {
      await traffic.occupancy.asKnown(knownAt, async (mark) => {
        expect([mark.cti, await bookingsOf(traffic, mark)]).toEqual([cti, bookings]);
        await checkAnswers(traffic, mark, bookings, at("07:00"));
      });
    }
  });
  await fc.assert(agree, { numRuns: runs(25), endOnFailure: true });
  expect(seen.forgotten).toBeGreaterThan(5);
  expect(seen.revisions).toBeGreaterThan(150);
});
