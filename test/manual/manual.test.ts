/** The manual, against one real server on the bundled city. `SHOW=1` lists what was run, and why the rest was not. */
import { once } from "node:events";
import { cpSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../support/folders.ts";
import { startServer } from "../support/server.ts";
import { allPages, brokenLinksOf, linksOf, pageOf, ROOT } from "./pages.ts";
import { curlProgram, PATIENCE_MS } from "./requests.ts";
import { runPage } from "./runner.ts";
import { bash } from "./shell.ts";

/** The morning that the examples are about. */
const CLOCK = "2026-03-02T08:02:00+01:00";

const pages = allPages();
const fenced = (language, text) => `\`\`\`${language}\n${text}\n\`\`\`\n`;

test("every link within the repository leads to a file, and to a heading if it names one", () => {
  expect(pages.flatMap((page) => brokenLinksOf(page).map((target) => `${page.path}: ${target}`))).toEqual([]);
  const page = pageOf(
    "docs/new.md",
    "## It's here\n[a](#its-here) [b](#gone) [c](api.md#gone) [d](gone.md) [e](api.md)",
  );
  expect(brokenLinksOf(page)).toEqual(["#gone", "api.md#gone", "gone.md"]);
});

test("the README leads to every page, those in folders too", () => {
  expect(pages.map(({ path }) => path)).toContain("docs/reference/limits.md");
  const linked = linksOf(pages[0]).map(({ file }) => file);
  expect(pages.map(({ path }) => path).filter((path) => path.startsWith("docs/") && !linked.includes(path))).toEqual(
    [],
  );
});

describe.skipIf(!bash || !curlProgram)("the examples", () => {
  const { path: folder, remove } = scratchFolder();
  let setting;
  beforeAll(async () => {
    for (const name of ["examples", "data"]) cpSync(join(ROOT, name), join(folder, name), { recursive: true });
    // In the default data folder, so that `forelane route` finds the map prepared.
    const flags = ["--data", join(folder, ".forelane"), "--clock", CLOCK, "--extensions", "examples/extensions.js"];
    const server = await startServer(flags);
    const { key } = (await server.post("/v1/keys", { name: "Reader", role: "admin" })).body;
    setting = { server, folder, key, api: (await server.get("/openapi.json")).body };
  });
  afterAll(async () => {
    await setting?.server.stop();
    remove();
  });

  async function run(page) {
    const { now } = (await setting.server.get("/v1/clock")).body;
    const entries = await runPage(page, { ...setting, movedByOthers: Date.parse(now) > Date.parse(CLOCK) });
    const lineOf = ({ where, example, reason, fault }) =>
      `${where} ${fault ? `WRONG, ${fault}` : reason ? `NOT RUN, ${reason}` : "run"}: ${example}\n`;
    await setting.server.delete("/v1/demand/matrix");
    if (process.env.SHOW) process.stderr.write(entries.map(lineOf).join(""));
    return entries;
  }

  test.each([
    [fenced("sh", "curl localhost:8080/v1/trips -d '{}'"), "answered 400"],
    [fenced("sh", "curl --data-binary @mine.csv 'localhost:8080/v1/imports?dry=true'"), "no parameter dry"],
    [fenced("sh", "curl --location localhost:8080/v1/clock"), "Unknown option"],
    [fenced("sh", "forelane erase trip never-booked"), "never-booked"],
    [fenced("sh", "forelane import examples/gothenburg-rounds.csv --dry-run"), "ended with 2"],
    [fenced("sh", "forelane import examples/gone.csv"), "not in the repository"],
    [fenced("sh", "npm start -- --map mine.osm.pbf --prot 80"), "unknown option '--prot'"],
    [fenced("sh", "npm run bench -- ledger --mop mine.osm.pbf"), "no flag --mop"],
    [fenced("sh", "npm run bench -- lodger"), "no benchmark lodger"],
    [fenced("sh", "uname"), "uname has no rule"],
    [fenced("sh", "/bin/true"), "restricted"],
    [fenced("bash", "forelane keys list"), "bash has no rule"],
    [fenced("text", "forelane keys list"), "`sh` block"],
    [fenced("jsonc", '// POST /v1/routes\n{ "start": [0, 0] }'), "answered 400"],
    [fenced("json", '{ "start": [0, 0], "destinaton": [0, 0] }'), "no schema"],
    [fenced("jsonc", '// POST /v1/what-if\n{ "crowds": [{ "count": 1 }] }'), "crowds[0].position"],
    [fenced("js", "const = 1"), "PARSE_ERROR"],
    [fenced("js", "console.log(1 + 1); // 3"), 'it printed ["2"]'],
    [fenced("js", "console.log(1 + 1);"), "says what it prints"],
    [fenced("js", 'import { Lane } from "forelane/client";\nconsole.log(new Lane()); // …'), "not a constructor"],
    [fenced("js", 'import { io } from "socket.io";\nconsole.log(io); // …'), "socket.io has no rule"],
    ["Use `forelane keys list --all`.", "no flag --all"],
    ["Use `DELETE /v1/clock`.", "no route"],
  ])("a wrong example is found: %j", async (markdown, fault) => {
    const entries = await runPage(pageOf("docs/new.md", markdown), setting);
    expect(entries).toMatchObject([{ fault: expect.stringContaining(fault) }]);
  });

  test("a command or a program that names another server is not run", async () => {
    let connections = 0;
    const other = createServer((_, response) => response.end()).on("connection", () => connections++);
    await once(other.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => other.close());
    const host = `127.0.0.1:${other.address().port}`;
    const commands = [
      `curl ${host}/v1/clock`,
      `forelane keys list --url http://${host}`,
      `FORELANE_URL=http://${host} forelane keys list`,
    ];
    const program = `console.log((await fetch("http://${host}")).status); // 200`;
    const markdown = fenced("sh", commands.join("\n")) + fenced("js", program);
    const entries = await runPage(pageOf("docs/new.md", markdown), setting);
    expect(entries.map(({ reason }) => reason)).toEqual([...commands, program].map(() => "it names another host"));
    expect(connections).toBe(0);
  });

  // An erasure starts the queries again, so it comes before them. The clock only goes forward, so its moves come last.
  const rankOf = ({ blocks }) => {
    const mentions = (words) => blocks.some(({ text }) => text.includes(words));
    return mentions("/v1/clock") - mentions("forelane erase");
  };
  const inOrder = pages.toSorted((a, b) => rankOf(a) - rankOf(b));
  test.each(inOrder.map((page) => [page.path, page]))("of %s work", { timeout: PATIENCE_MS }, async (_, page) => {
    const entries = await run(page);
    expect(entries.flatMap(({ where, example, fault }) => (fault ? `${where} ${example}: ${fault}` : []))).toEqual([]);
  });

  test("a wrong query is found", async () => {
    const entries = await runPage(pageOf("docs/new.md", fenced("sql", "SELECT speed FROM occupancy")), setting);
    expect(entries).toMatchObject([{ fault: expect.stringContaining("invalid-query") }]);
  });
});
