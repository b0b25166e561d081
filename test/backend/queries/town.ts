import { afterAll, beforeAll, expect, onTestFinished, vi } from "vitest";
import { mapFileOf } from "../../support/map-file.ts";
import { startServer } from "../../support/server.ts";
import { subscribe } from "../../support/subscriber.ts";
import { iso, timeOfDay } from "../../support/times.ts";
import { drawTown, STEADY } from "../../support/town.ts";

export const map = await drawTown();

const timeOf = (time) => (typeof time === "number" ? new Date(time).toISOString() : iso(time));

/** A square of about 100 m round a letter. */
export function squareAt(letter) {
  const [lon, lat] = map.position(letter);
  const corners = [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
    [-1, -1],
  ];
  return {
    type: "Polygon",
    coordinates: [
      corners.map(([east, north]) => [lon + (east * 0.00045) / Math.cos((lat * Math.PI) / 180), lat + north * 0.00045]),
    ],
  };
}

/** `08:00:20–08:01:00 van 2`: a row's lifetime and its values. */
export const inWords = ({ start, end, payload }) =>
  `${timeOfDay(start)}–${end === Infinity ? "" : timeOfDay(end)} ${Object.values(payload).join(" ")}`;

/** One server on the drawn town for the enclosing block, from 08:00, and short ways to tell it things. */
export function servedTown(flags = () => []) {
  const file = mapFileOf(map);
  const ok = async (answering) => {
    const { status, body } = await answering;
    expect(status, body.detail).toBeLessThan(300);
    return body;
  };
  const town = {
    server: undefined,
    start: async (more = []) =>
      (town.server = await startServer(["--map", file, "--clock", iso("08:00"), ...flags(), ...more])),
    post: (path, body) => ok(town.server.post(path, body)),
    get: (path) => ok(town.server.get(path)),
    goTo: (time) => ok(town.server.put("/v1/clock", { now: timeOf(time) })),
    book: (id, [from, to], fields) =>
      town.post("/v1/trips", {
        id,
        start: map.position(from),
        destination: map.position(to),
        speed: STEADY,
        ...fields,
      }),
    report: (id, kind, fields) => town.post(`/v1/trips/${id}/reports`, { kind, ...fields }),
    register: async (cql, fields) => (await town.post("/v1/queries", { cql, ...fields })).id,
    rows: async (id, time, more = "") => (await town.get(`/v1/queries/${id}/result?at=${timeOf(time)}${more}`)).rows,
    run: async (cql, fields) => (await town.post("/v1/queries/run", { cql, ...fields })).rows,
    async follow(request, earlier) {
      const subscriber = await subscribe(town.server.url, request, earlier);
      onTestFinished(() => void subscriber.socket.close());
      const folds = (words) =>
        vi.waitFor(() => expect(subscriber.rows.map(inWords).sort()).toEqual(words.toSorted()), { timeout: 20_000 });
      return Object.assign(subscriber, { folds });
    },
  };
  beforeAll(() => town.start());
  afterAll(() => town.server.stop());
  return town;
}
