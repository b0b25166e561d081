import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { insertion, Stream } from "../../../backend/stream/index.ts";

test("the manual's example gives what the manual says", () => {
  const manual = readFileSync(new URL("../../../docs/reference/cql.md", import.meta.url), "utf8");
  const [, example] = /```js\nimport .*?\n(.*?)```/s.exec(manual);
  const printed = [];
  new Function("insertion", "Stream", "console", example)(insertion, Stream, {
    log: (events) => printed.push(...events),
  });
  expect(printed).toMatchObject([
    { kind: "insert", start: 1000, end: 61_000, payload: { key: "Parkgatan", value: 12 } },
    { kind: "cti", time: 1000 },
  ]);
});
