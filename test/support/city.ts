import { IncidentRequest } from "../../backend/protocol/incidents.ts";
import { Intent, Report } from "../../backend/protocol/trips.ts";
import { Atlas } from "../../backend/traffic/atlas.ts";
import { Clock } from "../../backend/traffic/clock.ts";
import { EMPTY_LOG } from "../../backend/traffic/log.ts";
import { openTraffic } from "../../backend/traffic/traffic.ts";
import { at } from "./times.ts";

/** Keeps nothing, so it serves only for what memory can answer. */
const NO_STORE = {
  append: async () => {},
  lastMark: async () => EMPTY_LOG,
  trips: async () => [],
  select: () => [],
};

const timesIn = (fields) =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, /^\d\d:\d\d/.test(value) ? at(value) : value]));

/** A drawn map with traffic on it, from 08:00. Places, segments and routes are letters, and times are times of day. */
export async function openCity(map, { time = "08:00", ...more } = {}) {
  const { graph, router } = map;
  const parts = { atlas: new Atlas(graph), router, store: NO_STORE, clock: Clock.manual(at(time)), graceMs: 300_000 };
  const traffic = await openTraffic({ ...parts, ...more });
  const { dispatcher, journal, incidents, lookout } = traffic;
  const intentOf = ([from, to], fields = {}) =>
    Intent.parse({ start: map.position(from), destination: map.position(to), ...timesIn(fields) });

  return {
    ...traffic,
    intentOf,
    trip: (id) => journal.live.get(id).trip,
    routeOf: ({ plan }) => map.letters({ legs: [plan.drive(graph)] }).replace(/[a-z]/g, ""),
    secondsOf: ({ plan }) => (plan.arriveAt - plan.departAt) / 1000,
    suggest: (ends, fields) => dispatcher.suggest(intentOf(ends, fields), 0)[0],
    book: async (ends, fields) => (await dispatcher.book(intentOf(ends, fields))).trip,
    /** `count` trips, one every `everyS` seconds. */
    async stream(ends, count, everyS, { departAt = "08:05", ...fields } = {}) {
      const first = typeof departAt === "number" ? departAt : at(departAt);
      const intents = Array.from({ length: count }, (_, i) =>
        intentOf(ends, { departAt: first + i * everyS * 1000, ...fields }),
      );
      return (await dispatcher.bookAll(intents)).map(({ trip }) => trip);
    },
    report: (id, kind, letter, fields = {}) =>
      dispatcher.report(
        id,
        Report.parse({ kind, ...(letter && { position: map.position(letter) }), ...timesIn(fields) }),
      ),
    async incident(letters, fields = {}) {
      const request = { segments: letters.split(" ").map(map.segment), effect: "closed", ...timesIn(fields) };
      return (await incidents.open(IncidentRequest.parse(request))).incident;
    },
    goTo: (time) => dispatcher.setClock(typeof time === "number" ? time : at(time)),
    delayS: (letters, time) =>
      lookout.forecast.delayMs(map.index(letters), typeof time === "number" ? time : at(time)) / 1000,
  };
}
