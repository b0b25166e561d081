import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Problem } from "../../../backend/protocol/problem.ts";
import { post, Refusal } from "../../../frontend/api/requests.ts";
import { Outbox } from "../../../frontend/driver/drive/outbox.ts";
import { shelf } from "../../../frontend/driver/drive/shelf.ts";
import { memoryStore } from "./memory-store.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const letter = (seq, more = {}) => ({ path: "/reports", body: { kind: "progress", at: 5, seq }, ...more });
const refusal = (code) => new Refusal(new Problem(code, "no").toJSON());

function outboxWith(answer, store = memoryStore()) {
  const [tried, delivered, refused] = [[], [], []];
  const outbox = new Outbox({
    shelf: shelf("outbox", () => store),
    post: async (_, body) => answer(body, tried.push(body)),
    onDelivered: ({ body }) => delivered.push(body.seq),
    onRefused: ({ body }) => refused.push(body.seq),
    onMisdated: () => {},
    onDelayed: () => {},
  });
  return { outbox, tried, delivered, refused, store };
}
const unreachable = () => Promise.reject(new TypeError("Failed to fetch"));

test("ten minutes offline cost a few tries of the first letter, and a reload then delivers all in order", async () => {
  const offline = outboxWith(unreachable);
  for (let seq = 1; seq <= 60; seq++) {
    offline.outbox.add(letter(seq));
    await vi.advanceTimersByTimeAsync(10_000);
  }
  expect(new Set(offline.tried.map(({ seq }) => seq))).toEqual(new Set([1]));
  expect(offline.tried.length).toBeGreaterThan(10);
  expect(offline.tried.length).toBeLessThan(27);
  offline.outbox.close();

  const online = outboxWith(() => ({}), offline.store);
  await Promise.all([online.outbox.flush(), online.outbox.flush()]);
  expect(online.delivered).toEqual(Array.from({ length: 60 }, (_, index) => index + 1));
  expect(outboxWith(unreachable, offline.store).outbox.waiting).toEqual([]);
});

test("a busy server is tried again, and a letter that it refuses does not hold up the rest", async () => {
  const failures = [refusal("unavailable"), refusal("too-many"), undefined, refusal("off-map")];
  const { outbox, delivered, refused } = outboxWith(
    (_, count) => failures[count - 1] && Promise.reject(failures[count - 1]),
  );
  for (const seq of [1, 2, 3]) outbox.add(letter(seq));
  await vi.runAllTimersAsync();
  expect({ delivered, refused }).toEqual({ delivered: [1, 3], refused: [2] });
});

test("a letter dated ahead of the server goes again without its date", async () => {
  const { outbox, tried, delivered } = outboxWith(({ at }) => at && Promise.reject(refusal("in-the-future")));
  outbox.add(letter(1));
  await vi.runAllTimersAsync();
  expect(tried.map(({ at }) => at)).toEqual([5, undefined]);
  expect(delivered).toEqual([1]);
});

test("a full box drops old positions, and never a wish", () => {
  const { outbox } = outboxWith(unreachable);
  for (let seq = 1; seq <= 300; seq++) outbox.add(letter(seq, { perishable: seq !== 7 }));
  expect(outbox.waiting.slice(0, 3).map(({ body }) => body.seq)).toEqual([1, 7, 103]);
  expect(outbox.waiting).toHaveLength(200);
});

test("storage that is damaged or full does not stop delivery", async () => {
  const store = { getItem: () => "{oops", setItem: () => JSON.parse("full") };
  const { outbox, delivered } = outboxWith(() => ({}), store);
  outbox.add(letter(1));
  await vi.runAllTimersAsync();
  expect(delivered).toEqual([1]);
});

test.each(["unauthorized", "forbidden"])(
  "a letter that is %s is kept, and nothing is tried until a flush",
  async (code) => {
    const { outbox, tried, delivered, refused } = outboxWith(
      (_, count) => count === 1 && Promise.reject(refusal(code)),
    );
    for (const seq of [1, 2, 3]) {
      outbox.add(letter(seq));
      await vi.advanceTimersByTimeAsync(600_000);
    }
    expect([tried.length, outbox.waiting.length, refused]).toEqual([1, 3, []]);
    await outbox.flush();
    expect(delivered).toEqual([1, 2, 3]);
  },
);

test.each([
  ["the server's seconds", 429, "application/problem+json", () => "120"],
  ["a proxy's date", 503, "text/html", () => new Date(Date.now() + 121_000).toUTCString()],
])("Retry-After is waited out, whatever happens meanwhile: %s", async (_, status, type, retryAfter) => {
  const headers = { "content-type": type, "retry-after": retryAfter() };
  const answers = [new Response(JSON.stringify(refusal("too-many").problem), { status, headers })];
  vi.stubGlobal("fetch", async () => answers.pop() ?? Response.json({}));
  onTestFinished(() => vi.unstubAllGlobals());
  const { outbox, tried, delivered } = outboxWith((body) => post("/reports", body));
  outbox.add(letter(1));
  await vi.advanceTimersByTimeAsync(119_000);
  outbox.add(letter(2));
  await outbox.flush();
  expect(tried).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(5000);
  expect(delivered).toEqual([1, 2]);
});
