import { expect, test, vi } from "vitest";
import { lotOf } from "../../../backend/stream/index.ts";
import { SEED } from "../../support/chance.ts";
import { at, iso } from "../../support/times.ts";
import { map, servedTown, squareAt } from "./town.ts";

const town = servedTown();
const QUERIES = [
  "SELECT count(*) AS count FROM occupancy WHERE road = 'High Street'",
  "SELECT road, count(*) AS cars FROM occupancy GROUP BY road ORDER BY cars DESC, road LIMIT 2",
  "SELECT kind, count(*) AS reports FROM reports [Range 7 minutes] GROUP BY kind",
  "SELECT status, count(*) AS trips FROM trips GROUP BY status",
  "SELECT count(*) AS entries FROM Istream(SELECT v.trip FROM vehicles v, zones z WHERE ST_Within(v.position, z.geometry)) [Range 10 minutes]",
  "SELECT DISTINCT a.trip FROM vehicles a WHERE EXISTS (SELECT * FROM vehicles b WHERE b.trip <> a.trip AND ST_DWithin(a.position, b.position, 100))",
];

const holding = (rows, time) =>
  rows
    .filter(({ start, end }) => start <= time && time < end)
    .map(({ payload }) => JSON.stringify(payload))
    .sort();
const ctiOf = ({ messages }) => messages.flatMap(({ events }) => events).findLast(({ kind }) => kind === "cti")?.time;

test("a query gives the same whether it ran all along, joined later, caught up from history or is asked afterwards", async () => {
  let draws = 0;
  const draw = (count) => Math.floor(lotOf(`${SEED} ${draws++}`) * count);
  const place = () => map.position("ABCDEFGHIJabcdefghijklm"[draw(23)]);
  await town.post("/v1/zones", { name: "middle", geometry: squareAt("C") });
  const ids = [];
  for (const cql of QUERIES) ids.push(await town.register(cql));
  const followAll = (fields) => Promise.all(ids.map((query) => town.follow({ query, ...fields })));
  const early = await followAll();
  const regional = await town.follow({
    query: await town.register("SELECT segment, count(*) FROM occupancy GROUP BY segment", {
      region: { area: squareAt("e") },
    }),
  });

  let [now, booked, replaying, joinedAt] = [at("08:00"), 0];
  const later = [];
  for (let step = 0; step < 160; step++) {
    const kind = ["book", "book", "clock", "clock", "off-route", "progress", "stopped", "replan", "cancelled"][draw(9)];
    const trip = `/v1/trips/t${booked - 1 - draw(4)}/reports`;
    // Some of these are refused, as they would be in life.
    if (kind === "book")
      await town.server.post("/v1/trips", {
        id: `t${booked++}`,
        start: place(),
        destination: place(),
        departAt: now + 1000 * (draw(300) - 100),
      });
    else if (kind === "clock") await town.goTo((now += 1000 * draw(90)));
    else if (kind === "replan") await town.server.post(trip, { kind, destination: place() });
    else
      await town.server.post(trip, {
        kind,
        at: now - 1000 * draw(30),
        ...(kind !== "cancelled" && { position: place() }),
      });
    if (step === 100) replaying = followAll({ from: iso("08:00") });
    if (step !== 110) continue;
    joinedAt = now;
    for (const cql of QUERIES) later.push(await town.follow({ query: await town.register(cql) }));
  }
  const end = now + 30 * 60_000;
  await town.goTo(end + 5 * 60_000);
  const replayed = await replaying;
  for (const subscriber of [...early, ...later, ...replayed])
    await vi.waitFor(() => expect(Date.parse(ctiOf(subscriber))).toBe(end), { timeout: 20_000 });

  for (const [index, cql] of QUERIES.entries()) {
    const { rows, lifetimes } = await town.post("/v1/queries/run", { cql, from: iso("08:00"), to: end });
    const asked = rows.map((payload, row) => ({
      start: Date.parse(lifetimes[row].start),
      end: Date.parse(lifetimes[row].end),
      payload,
    }));
    const tables = [early, replayed, later].map((subscribers) => subscribers[index].rows);
    const instants = [...new Set([asked, ...tables].flat().flatMap((row) => [row.start, row.end]))].filter(
      (time) => time >= at("08:00") && time < end,
    );
    const story = (table, from = 0) =>
      instants.filter((time) => time >= from).map((time) => [time, holding(table, time)]);
    expect(asked.length, cql).toBeGreaterThan(5);
    expect(story(tables[0]), cql).toEqual(story(asked));
    expect(story(tables[1]), cql).toEqual(story(asked));
    expect(story(tables[2], joinedAt - 300_000), cql).toEqual(story(asked, joinedAt - 300_000));
  }

  const { intervals } = await town.get(
    `/v1/occupancy/timeline?road=High+Street&from=${iso("07:55")}&to=${iso("23:00")}`,
  );
  const written = early[0].rows.map(({ start, end, payload }) => ({
    start: new Date(start).toISOString(),
    end: new Date(end).toISOString(),
    ...payload,
  }));
  expect(written).toEqual(intervals);
  // Folding has held every event to the region's own CTI.
  expect(regional.rows.length).toBeGreaterThan(0);
});
