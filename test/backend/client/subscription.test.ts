import { once } from "node:events";
import { createServer } from "node:http";
import { Server } from "socket.io";
import { expect, onTestFinished, test, vi } from "vitest";
import { Forelane } from "../../../backend/client/index.ts";
import { iso } from "../../support/times.ts";

const insert = (id, start, end) => ({ kind: "insert", id, start: iso(start), end: end && iso(end), payload: { id } });
const retract = (row, newEnd) => ({ ...row, kind: "retract", newEnd: iso(newEnd) });
const cti = (time) => ({ kind: "cti", time: iso(time) });
const [A, B, C] = [insert("a", "08:00", "08:10"), insert("b", "08:05", null), insert("c", "08:20", "08:30")];
const until = (check) => vi.waitFor(check, { timeout: 30_000 });

/** A server that answers each `subscribe` with the next of these messages, or refusals. */
async function scripted(script) {
  const http = createServer().listen(0, "127.0.0.1");
  const sockets = new Server(http);
  const asked = [];
  const server = { asked, sockets };
  sockets.on("connection", (socket) =>
    socket.on("subscribe", (request, acknowledge) => {
      const subscription = `s${asked.push(request)}`;
      const next = script[asked.length - 1];
      server.send = (message) => socket.emit("events", { subscription, ...message });
      server.drop = () => socket.conn.close();
      acknowledge(next.error ? next : { subscription });
      if (!next.error) server.send(next);
    }),
  );
  await once(http, "listening");
  const closing = new AbortController();
  onTestFinished(() => (closing.abort(), sockets.close()));
  return Object.assign(server, {
    client: new Forelane(`http://127.0.0.1:${http.address().port}`, { signal: closing.signal }),
  });
}

test.each([false, true])("a lost connection is resumed from the cursor (reset: %s)", async (reset) => {
  const server = await scripted([
    { cursor: "1", events: [A, B, cti("08:00")] },
    { cursor: "2", ...(reset ? { reset, events: [C] } : { events: [retract(A, "08:00"), retract(B, "08:06"), C] }) },
  ]);
  const road = await server.client.subscribe({ road: "High Street" });
  expect(road.at(iso("08:07"))).toEqual([{ id: "a" }, { id: "b" }]);
  server.drop();
  await until(() => expect(road.rows.map(({ id }) => id)).toEqual(reset ? ["c"] : ["b", "c"]));
  expect(road.at(iso("08:07"))).toEqual([]);
  expect(server.asked).toEqual([{ road: "High Street" }, { road: "High Street", after: "1" }]);
});

test("a query that began with history asks for it again after a reset, and through a refusal that passes", async () => {
  const server = await scripted([
    { cursor: "1", events: [A] },
    { error: { status: 503, code: "unavailable", detail: "not now" } },
    { cursor: "3", events: [A, C] },
  ]);
  const topic = { query: "q", from: iso("07:00") };
  const query = await server.client.subscribe(topic);
  server.send({ cursor: "2", reset: true, events: [C] });
  await until(() => expect(query.rows.map(({ id }) => id)).toEqual(["a", "c"]));
  expect(server.asked).toEqual([topic, topic, topic]);
});

test("the past can be forgotten, and the socket closes with the last subscription", async () => {
  const server = await scripted([{ cursor: "1", events: [A, B, C, cti("08:30")] }]);
  const seen = [];
  const options = { forgetPast: true, onChange: ({ rows }) => seen.push(rows.length) };
  const road = await server.client.subscribe({ road: "High Street" }, options);
  expect([seen, road.rows.map(({ id }) => id), road.finalUntil]).toEqual([[3], ["b", "c"], iso("08:30")]);
  road.close();
  expect(await road.ended).toEqual({ kind: "closed" });
  await until(() => expect(server.sockets.engine.clientsCount).toBe(0));
});

test("a first connection that fails is an error, and not a wait for ever", async () => {
  const { client, sockets } = await scripted([]);
  sockets.engine.use((_, __, next) => next(new Error("no")));
  await expect(client.with({ retries: 0 }).subscribe({ road: "A" })).rejects.toThrow("cannot connect to http://127");
});
