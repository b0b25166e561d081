import { expect, test } from "vitest";
import { discreetLog } from "../../../backend/server/discreet-log.ts";

const TOKEN = "Zk3_x9QwErTyUiOpAsDfGh";
const TELLING = new RegExp(`57[.,]70|11[.,]97|${TOKEN}|hunter2|flk_|whsec_|_p~iF`);

function logged(write) {
  let text = "";
  write(discreetLog({ write: (line) => (text += line) }));
  return text;
}

function thrownBy(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
}

test.each([
  "start: 11.97461, 57.70887 is off the map",
  "start: 11,97461;57,70887 is off the map",
  "GET /osmand?id=van&lat=57.70887&lon=11.97461 failed",
  "/route/v1/driving/11.97461,57.70887;11.97,57.70",
  `/v1/shares/${TOKEN} failed`,
  "https://user:hunter2@hooks.example.org/in/hunter2?token=hunter2 answered 500",
  "postgresql://forelane:hunter2@db:5432/forelane",
  "the key flk_abc and the secret whsec_abc=",
  "Authorization: Bearer hunter2",
  'cannot read "_p~iF~ps|U"',
  'cut short at "_p~iF',
  "Key (digest)=(hunter2) already exists",
  "a line\n    at 57.70887 (11.97461:1:2)",
])("nothing telling is left of %j, wherever it is put", (text) => {
  const detailed = Object.assign(new Error("failed"), { detail: text, where: text, body: text, url: text });
  const nested = new AggregateError([new Error(text)], "failed", { cause: new Error("why", { cause: text }) });
  const lines = logged((log) => {
    for (const err of [new Error(text), detailed, nested, text]) log.error({ err }, "It failed");
    log.warn({ query: "q", target: text, cause: text, message: text }, "It failed");
    log.error(new Error(text));
    log.info(text);
  });
  expect(lines.trim().split("\n")).toHaveLength(7);
  expect(lines).not.toMatch(TELLING);
});

test("nor of what JSON.parse quotes, or of positions given as numbers", () => {
  const err = thrownBy(() => JSON.parse('{"start":[11.97,57.70,x]}'));
  const lines = logged((log) => log.error({ err, lat: 57.7088, fix: { at: [11.9746, 57.7088] } }, "It failed"));
  expect(lines).not.toMatch(TELLING);
});

test("what an administrator needs is kept", () => {
  const cause = Object.assign(new Error("connect ECONNREFUSED 127.0.0.1:5432"), { code: "ECONNREFUSED" });
  const audit = { audit: "erase", action: "DELETE /v1/trips/:id", id: "0123456789abcdef0123", by: "Night shift" };
  const err = new RangeError("the store doesn't answer", { cause });
  expect(
    JSON.parse(logged((log) => log.error({ err, ...audit }, "A tracker's fixes could not be taken"))),
  ).toMatchObject({
    ...audit,
    msg: "A tracker's fixes could not be taken",
    err: {
      type: "RangeError",
      message: "the store doesn't answer",
      stack: expect.stringContaining("log.test.ts"),
      cause: { code: "ECONNREFUSED", message: "connect ECONNREFUSED 127.0.0.1:5432" },
    },
  });
});
