import { EventEmitter } from "node:events";
import { expect, test, vi } from "vitest";
import { Reader } from "../../../backend/queries/engine/reader.ts";
import { Run } from "../../../backend/queries/engine/run.ts";
import { Outflow } from "../../../backend/server/outflow.ts";
import { insertion, retraction } from "../../../backend/stream/events.ts";

function running() {
  const run = new Run("q", { columns: [{ name: "n", type: "number" }] }, 0, Infinity, () => {});
  run.deliver({ changes: [insertion("kept", 0, Infinity, [0])], cti: 0 });
  run.catchUp();
  return run;
}

test("a reader that stops reading is reset, and nothing piles up for it", async () => {
  const run = running();
  const reader = new Reader(run, () => "1");
  await reader.next();
  for (let round = 1; round <= 300; round++) {
    run.deliver({
      changes: Array.from({ length: 1000 }, (_, n) => insertion(`${round}.${n}`, 2 * round, 2 * round + 1, [n])),
      cti: 2 * round + 2,
    });
    expect(run.size).toBeLessThan(130_000);
  }
  expect(await reader.next()).toMatchObject({
    reset: true,
    events: [{ kind: "insert", end: null, payload: { n: 0 } }, { kind: "cti" }],
  });
});

test("a large table comes in pages, with its CTI and a cursor that resumes only at the end", async () => {
  const run = running();
  run.deliver({ changes: Array.from({ length: 2500 }, (_, n) => insertion(`${n}`, 5, 9, [n])), cti: 1 });
  const reader = new Reader(run, () => "1");
  const pages = [await reader.next(), await reader.next()];
  expect(pages.map(({ events }) => [events.length, events.at(-1).kind])).toEqual([
    [2000, "insert"],
    [502, "cti"],
  ]);
  const resumed = await Promise.all(pages.map(({ cursor }) => new Reader(run, () => "1", cursor).next()));
  expect(resumed.map(({ reset, events }) => [reset, events.length])).toEqual([
    [true, 2000],
    [undefined, 1],
  ]);
});

test("what one delivery does and undoes is not sent", async () => {
  const run = running();
  const reader = new Reader(run, () => "1");
  await reader.next();
  const [passing, kept] = [insertion("passing", 5, 9, [1]), insertion("kept", 0, Infinity, [0])];
  run.deliver({ changes: [passing, retraction(kept, 0), retraction(passing, 5), kept], cti: 3 });
  expect((await reader.next()).events.map(({ kind }) => kind)).toEqual(["cti"]);
});

test("a road's subscription is let go while its socket is full, and taken up from its cursor", async () => {
  const conn = new EventEmitter();
  const subscriptionOf = (cursor) => ({ start: (deliver) => deliver({ cursor, events: [] }), end: vi.fn() });
  const [first, reopen] = [subscriptionOf("full"), vi.fn(async () => subscriptionOf("on"))];
  const send = ({ cursor }) => conn.emit("packetCreate", { data: "x".repeat(cursor === "full" ? 2e6 : 1) });
  void new Outflow({ conn }).push(first, reopen, send, new AbortController().signal);
  await new Promise(setImmediate);
  expect([first.end.mock.calls.length, reopen.mock.calls]).toEqual([1, []]);
  conn.emit("drain");
  await vi.waitFor(() => expect(reopen.mock.calls).toEqual([["full"]]));
});
