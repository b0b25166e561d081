import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { scratchFolder } from "../../support/folders.ts";
import { runInProcess } from "../../support/query-commands.ts";
import { spawnForelane } from "../../support/server.ts";

const folder = scratchFolder();
afterAll(folder.remove);

let made = 0;
function saved(content, ending = "csv") {
  const path = join(folder.path, `${made++}.${ending}`);
  writeFileSync(path, content);
  return path;
}
const file = (name, content) => ["--file", `${name}=${saved(content)}`];

const query = (...args) => runInProcess("query", ...args);
const csv = async (...args) => (await query("--format", "csv", ...args)).stdout;
const at = (clock) => `2026-03-02T${clock}:00.000Z`;

test("the manual's query over orders and fulfillments prints what the manual shows", async () => {
  const manual = readFileSync(new URL("../../../docs/queries.md", import.meta.url), "utf8");
  const [orders, fulfillments, table] = [...manual.matchAll(/```(?:csv|text)\n([^`]*)```/g)].map(([, text]) => text);
  const [, from, cql] = /fulfillments\.csv --from (\S+) "([^"]*)"/.exec(manual);
  const files = [...file("Orders", orders), ...file("Fulfillments", fulfillments)];
  expect(await query(files, "--from", from, cql)).toEqual({ stdout: table, stderr: "", code: 0 });
  expect(await csv(files, cql)).toBe("total\n65\n");
  expect(await csv(files, "--at", at("12:00"), "--cql-file", saved(Buffer.from(`\uFEFF${cql}`, "utf16le")))).toBe(
    "total\n40\n",
  );
  expect(await csv(files, `EXPLAIN ${cql}`)).toContain("source Fulfillments");
});

test("a file out of order gives the result of one in order, unless a disorder is given that makes rows late", async () => {
  const rows = file("s", `at,n\n${at("08:02")},2\n${at("08:05")},5\n${at("08:04")},4\n${at("08:00")},0\n`);
  const elements = async (...flags) => {
    const { stdout, stderr } = await query(rows, "--format", "csv", "SELECT Istream(n) FROM s [Now]", flags);
    return [
      stdout
        .replace(/2026-03-02T|:00.000Z/g, "")
        .split("\n")
        .slice(1, -1)
        .join(" "),
      stderr,
    ];
  };
  expect(await elements()).toEqual(["08:00,0 08:02,2 08:04,4 08:05,5", ""]);
  expect(await elements("--disorder", "2min")).toEqual([
    "08:02,2 08:03,0 08:04,4 08:05,5",
    expect.stringContaining("1 late row moved to a later time. --disorder 300s"),
  ]);
  expect(await elements("--late", "drop")).toEqual(["08:02,2 08:05,5", expect.stringContaining("2 late rows dropped")]);
  await expect(elements("--late", "refuse")).rejects.toThrow("row 4 is late");
});

test("a long file's events, folded, are its rows with their lifetimes", async () => {
  const start = Date.parse(at("08:00"));
  const rows = file("s", `at,n\n${Array.from({ length: 2500 }, (_, i) => `${start + 1000 * i},${i % 7}\n`).join("")}`);
  const printed = async (...flags) =>
    (await query(rows, "--format", "ndjson", "SELECT sum(n) AS total FROM s [Range 3 Seconds]", flags)).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const table = new Map();
  for (const { event, event_id, start, end, new_end, total } of await printed("--follow")) {
    if (event === "retract" && new_end === start) table.delete(event_id);
    else if (event !== "cti") table.set(event_id, { start, end: event === "insert" ? end : new_end, total });
  }
  const whole = await printed("--from", at("00:00"));
  expect([...table.values()].sort((a, b) => a.start.localeCompare(b.start))).toEqual(whole);
  expect(whole.slice(0, 4).map(({ total }) => total)).toEqual([0, 1, 3, 6]);
});

test("a file with no time is a table, which joins in space with a stream", async () => {
  const stops = file("stops", "name,lat,lon\nBrunnsparken,57.7070,11.9685\nKorsvägen,57.6968,11.9870\n");
  const fixes = file(
    "fixes",
    `time,bus,lon,lat\n${at("08:00")},a,11.9686,57.7071\n${at("08:01")},b,11.95,57.7\nlater,c,0,0\n`,
  );
  const cql = "SELECT bus, name FROM fixes [Rows Unbounded] f, stops s WHERE ST_DWithin(f.position, s.position, 50)";
  expect(await query(stops, fixes, "--format", "csv", cql)).toEqual({
    stdout: "bus,name\na,Brunnsparken\n",
    stderr: expect.stringContaining('rejected row 4: time: "later" is not a time'),
    code: 2,
  });
  expect(await csv(stops, "SELECT name FROM stops ORDER BY lat")).toBe("name\nKorsvägen\nBrunnsparken\n");
});

test("an extension's function is called, and its failure ends the query with its cause", async () => {
  const module = saved(
    `export const functions = [{ name: "half", parameters: ["number"], returns: "number", call(n) {
      if (n % 2) throw new Error("is odd");
      return n / 2;
    } }];`,
    "mjs",
  );
  const halved = (n) => csv(file("t", `id,n\na,${n}\n`), "--extensions", module, "SELECT half(n) AS h FROM t");
  expect(await halved(8)).toBe("h\n4\n");
  await expect(halved(7)).rejects.toThrow(/The query failed: .*is odd/);
});

test("a fault is shown in its line, a flag that would do nothing is refused, and data cannot drive the terminal", async () => {
  const table = file("t", "id,note\na,\u001b[2J\u009b\u202ex\n");
  await expect(query(table, "SELECT id,\n\tnoet FROM t")).rejects.toThrow(
    /^Line 2, column 2: .*\n {3}noet FROM t\n {3}\^\nDid you mean note\?$/,
  );
  await expect(query(table, "--register", "SELECT id FROM t")).rejects.toThrow("--register does not go with --file.");
  await expect(query(table, "--type", "nope=text", "SELECT id FROM t")).rejects.toThrow(
    "--type nope=text names no column: t has id, note.",
  );
  await expect(query("--file", `t=${folder.path}/none.csv`, "SELECT 1")).rejects.toThrow("none.csv does not exist.");
  for (const format of ["table", "ndjson"]) {
    expect((await query(table, "--format", format, "SELECT note FROM t")).stdout).toContain(
      "\\u001b[2J\\u009b\\u202ex",
    );
  }
});

test("rows from a pipe are answered as they come, and a reader that leaves ends the command quietly", async () => {
  const { child, output, exited } = spawnForelane([
    "query",
    "--file",
    "s=-",
    "--follow",
    "SELECT Istream(word) FROM s [Now]",
  ]);
  child.stdin.write(`at,word\n${at("08:00")},first\n`);
  await vi.waitFor(() => expect(output.stdout).toContain("first"), 60_000);
  child.stdout.destroy();
  child.stdin.write(`${at("08:01")},second\n`);
  expect(await exited).toMatchObject({ code: 0, stderr: "" });
});
