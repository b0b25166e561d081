import { EventEmitter, on } from "node:events";
import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { Problem } from "../../../backend/protocol/problem.ts";
import { Sink } from "../../../backend/protocol/sinks.ts";
import { queryEventEndpoints } from "../../../backend/server/query-event-endpoints.ts";
import { AllowedHosts, objectionTo } from "../../../backend/sinks/allowed-hosts.ts";
import { Sinks } from "../../../backend/sinks/sinks.ts";
import { scratchFolder } from "../../support/folders.ts";
import { SECRET, startReceiver } from "../../support/receiver.ts";

const START = Date.parse("2026-03-02T08:00:00Z");
const time = (s) => new Date(START + s * 1000).toISOString();
const insert = (id, s, payload = { n: 1 }) => ({ kind: "insert", id, start: time(s), end: time(s + 10), payload });
const cti = (s) => ({ kind: "cti", time: time(s) });
const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });
const standing = (id, ...sinks) => ({
  id,
  request: { id, sinks },
  createdAt: START,
  from: START,
  columns: [{ name: "n" }, { name: "end" }],
});
const hook = ({ url }, secret = SECRET) => ({ kind: "webhook", url, secret });
const file = (name) => ({ kind: "file", name });

function newFolder() {
  const { path, remove } = scratchFolder();
  onTestFinished(remove);
  return path;
}

/** Sinks over a desk whose deliveries the test makes. */
function open(queries, { folder = newFolder(), allowed = [], ...options } = {}) {
  const reads = [];
  const desk = Object.assign(new EventEmitter(), {
    list: () => queries,
    async read(id, { from }, signal) {
      if (desk.stopped) throw new Problem("query-stopped", "it is suspended");
      const read = Object.assign(new EventEmitter(), { id, from, pulled: 0 });
      const given = on(read, "delivery", { signal });
      reads.push(read);
      return (async function* () {
        for await (const [delivery] of given) yield (read.pulled++, delivery);
      })();
    },
  });
  const onFailure = vi.fn();
  const sinks = new Sinks(desk, { folder, allowed, onFailure, retryMs: 2, ...options });
  onTestFinished(() => sinks.close());
  const give = async (events, more = {}, read = 0) => {
    await until(() => expect(reads[read]).toBeDefined());
    reads[read].emit("delivery", { cursor: "c", events, ...more });
  };
  const reaches = (id, state) => until(() => expect(sinks.stateOf(id)[0]).toMatchObject(state));
  return { desk, sinks, reads, give, reaches, folder, onFailure };
}

test("the reference library accepts a webhook's signature, and only with its secret and its body", async () => {
  const receiver = await startReceiver();
  const plain = "a secret that is only text";
  const { give } = open([standing("q", hook(receiver), hook(receiver, plain))], { allowed: [receiver.host] });
  for (const read of [0, 1]) {
    await give([insert("a", 0, { n: "Göta älv" }), cti(1)], {}, read);
    await until(() => expect(receiver.requests).toHaveLength(read + 1));
  }
  const accepted = (verifier) =>
    receiver.requests.flatMap(({ body, headers }) => {
      expect(() => verifier.verify(body.replace("Göta", "Gota"), headers)).toThrow();
      try {
        return verifier.verify(body, headers);
      } catch {
        return [];
      }
    });
  const message = { type: "query.events", data: { query: "q", events: [insert("a", 0, { n: "Göta älv" }), cti(1)] } };
  expect(accepted(new Webhook(SECRET))).toMatchObject([message]);
  expect(accepted(new Webhook(plain, { format: "raw" }))).toMatchObject([message]);
});

test("a message is sent again under its id after an error, a redirect and silence, and the next one waits", async () => {
  const answers = [
    (response) => response.writeHead(500).end(),
    (response) => response.writeHead(307, { location: "/elsewhere" }).end(),
    () => {},
    (response) => response.destroy(),
    (response) => response.writeHead(200).write("a body that never ends"),
  ];
  const receiver = await startReceiver((response, i) => (answers[i] ?? (() => response.end()))(response));
  const { give, reaches, sinks, onFailure } = open([standing("q", hook({ url: `${receiver.url}?token=hidden` }))], {
    allowed: [receiver.host],
    timeoutMs: 1500,
  });
  await give([insert("a", 0)]);
  await give([cti(1)]);
  await give([insert("b", 2), cti(2)]);
  await reaches("q", { status: "running", delivered: 2, failures: 4, finalUntil: time(2), target: receiver.url });

  const { requests } = receiver;
  expect(requests.map(({ data }) => data.events[0].id).join("")).toBe("aaaaab");
  expect(new Set(requests.map(({ headers, body }) => headers["webhook-id"] + body)).size).toBe(2);
  expect(new Set(requests.map(({ path }) => path))).toEqual(new Set(["/hook?token=hidden"]));
  expect(onFailure.mock.calls).toEqual([["q", receiver.url, "the receiver answered 500"]]);
  expect(JSON.stringify(sinks.stateOf("q"))).not.toMatch(/hidden|whsec/);
});

test("a dead receiver holds one delivery and no other sink, and what it missed is read from history", async () => {
  const receiver = await startReceiver();
  const { give, reaches, reads, sinks } = open([standing("q", hook(receiver)), standing("f", file("f.ndjson"))], {
    allowed: [receiver.host],
  });
  await until(() => expect(reads).toHaveLength(2));
  const [q, f] = ["q", "f"].map((id) => reads.findIndex((read) => read.id === id));
  receiver.answer = (response) => response.writeHead(503).end();
  for (const read of [q, f]) for (let s = 0; s < 3; s++) await give([insert(`e${s}`, s), cti(s + 1)], {}, read);
  await give([insert("present", 500)], { reset: true }, q);
  await reaches("f", { delivered: 3 });
  await reaches("q", { status: "retrying", delivered: 0, lastError: "the receiver answered 503" });
  expect(reads[q].pulled).toBe(1);

  receiver.answer = (response) => response.end();
  await give([insert("e2", 3), cti(500)], {}, 2);
  await reaches("q", { finalUntil: time(500) });
  expect(reads[2].from).toBe(START + 3000);
  expect(receiver.requests.at(-1).data.events).toEqual([{ kind: "reset", time: time(3) }, insert("e2~1", 3), cti(500)]);
  expect(JSON.stringify(receiver.requests)).not.toContain("present");
  expect(sinks.stateOf("q")[0].status).toBe("running");
});

test("a receiver is told of a stop, and goes on after a resume; 410 ends the sending", async () => {
  const receiver = await startReceiver();
  const query = standing("q", hook(receiver));
  const { give, reaches, desk, reads } = open([query], { allowed: [receiver.host] });
  await give([cti(6)]);
  desk.stopped = true;
  await give([cti(7)], { stopped: { kind: "suspended", message: "too far behind" } });
  await reaches("q", { status: "stopped" });
  expect(receiver.requests).toMatchObject([{ type: "query.stopped", data: { stopped: { kind: "suspended" } } }]);

  receiver.answer = (response) => response.writeHead(410).end();
  desk.stopped = false;
  desk.emit("resumed", query);
  await give([insert("a", 8)], {}, 1);
  await reaches("q", { status: "stopped", failures: 1, lastError: expect.stringContaining("410") });
  expect([reads[1].from, receiver.requests.length]).toEqual([START + 7000, 2]);
});

test("a host that is not allowed is refused at registration, and is sent nothing after a restart", async () => {
  const receiver = await startReceiver();
  const { desk, give, reaches } = open([standing("old", hook(receiver))], { allowed: ["127.0.0.1"] });
  expect(() => desk.vet({ sinks: [hook(receiver)] })).toThrow(
    `sinks[0].url: webhooks to ${receiver.host} are not allowed`,
  );
  await give([insert("a", 0)]);
  await reaches("old", { status: "stopped", lastError: expect.stringContaining(`--allow-webhook ${receiver.host}`) });
  expect(receiver.requests).toEqual([]);

  expect(objectionTo(receiver.url, AllowedHosts.parse(`Other.Test, ${receiver.host}`))).toBeUndefined();
  for (const given of [receiver.url, "*", "host:99999"]) expect(AllowedHosts.safeParse(given).success).toBe(false);
  for (const sink of [
    hook({ url: receiver.url.replace("//", "//me:pw@") }),
    hook(receiver, "whsec_not base64 at all, though long enough"),
  ]) {
    expect(Sink.safeParse(sink).success).toBe(false);
  }
});

test("a file has a plain name, and belongs to one query", () => {
  for (const name of ["../a.csv", "a/b.csv", "a\\b.csv", ".progress.csv", "a.txt", "nul.csv"])
    expect(Sink.safeParse(file(name)).success).toBe(false);
  const { desk, folder } = open([standing("q", file("Älv.csv"))]);
  writeFileSync(join(folder, "old.csv"), "kept");
  expect(() => desk.vet({ sinks: [file("älv.CSV")] })).toThrow('is written by the query "q"');
  expect(() => desk.vet({ sinks: [file("old.csv")] })).toThrow("is already in the sinks folder");
  expect(() => desk.vet({ sinks: [file("a.csv"), file("a.csv")] })).toThrow("is named twice");
});

test("a CSV file keeps text as text, goes on after a crash in mid-line, and begins anew when moved away", async () => {
  const query = standing("q", file("out.csv"));
  const first = open([query]);
  const path = join(first.folder, "out.csv");
  await first.give([insert("a", 0, { n: '=1+1,"x"\ny', end: { type: "Point", coordinates: [1, 2] } }), cti(5)]);
  await first.reaches("q", { finalUntil: time(5) });
  await first.sinks.close();
  const progress = join(first.folder, ".progress");
  const bookmark = join(progress, readdirSync(progress)[0]);
  writeFileSync(
    bookmark,
    JSON.stringify({ ...JSON.parse(readFileSync(bookmark)), writingAt: readFileSync(path).length }),
  );
  appendFileSync(path, 'insert,b,"half a li');

  const second = open([query], { folder: first.folder });
  await second.give([
    insert("b", 5, { n: -2 }),
    { kind: "retract", id: "b", start: time(5), end: time(15), newEnd: time(6) },
  ]);
  await second.reaches("q", { delivered: 3 });
  expect(second.reads[0].from).toBe(START + 5000);
  const headings = ["event", "event_id", "start", "_end", "new_end", "n", "end"];
  expect(parse(readFileSync(path), { bom: true })).toEqual([
    headings,
    ["insert", "a", time(0), time(10), "", '\'=1+1,"x"\ny', "POINT (1 2)"],
    ["cti", "", time(5), "", "", "", ""],
    ["reset", "", time(5), "", "", "", ""],
    ["insert", "b~1", time(5), time(15), "", "-2", ""],
    ["retract", "b~1", time(5), time(15), time(6), "", ""],
  ]);

  renameSync(path, `${path}.1`);
  await second.give([insert("c", 9)]);
  await second.reaches("q", { delivered: 4 });
  expect(parse(readFileSync(path), { bom: true }).map(([event]) => event)).toEqual(["event", "insert"]);
  second.desk.emit("removed", query);
  await second.sinks.close();
  expect([existsSync(path), existsSync(bookmark)]).toEqual([true, false]);
});

test("a silent feed of server-sent events has comments, and loses no delivery to them", async () => {
  let release;
  async function* deliveries() {
    await new Promise((resolve) => (release = resolve));
    yield { cursor: "c1", events: [] };
  }
  const [route] = queryEventEndpoints({ read: async () => deliveries() }, 1);
  const frames = [];
  for await (const frame of (await route.handle({ id: "q", query: {}, header: () => undefined })).chunks) {
    if (frames.push(frame) === 3) release();
  }
  expect(frames.slice(1)).toEqual([
    ": keep-alive\n\n",
    ": keep-alive\n\n",
    'id: c1\ndata: {"cursor":"c1","events":[]}\n\n',
  ]);
});
