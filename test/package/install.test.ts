/** The package as a user gets it, in a project outside the checkout. It needs npm's cache or its registry, and git. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import ts from "typescript";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { copyBlankDatabase, QUICK_START } from "../support/blank-database.ts";
import { scratchFolder } from "../support/folders.ts";
import { mapFileOf } from "../support/map-file.ts";
import { httpClient } from "../support/server.ts";
import { iso } from "../support/times.ts";
import { drawTown } from "../support/town.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** It only catches a hang. With a cold cache, npm has every package to download. */
const INSTALL_MS = 900_000;

const town = await drawTown();
const townFile = mapFileOf(town);
// Both installs go into one project, so the second finds the same dependencies there already.
const { path: project, remove } = scratchFolder();
afterAll(remove, INSTALL_MS);
writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
const installed = join(project, "node_modules/forelane");

/** Without what `npm test` and Vitest have added, through which the checkout's own packages could be found. */
const ADDED =
  /^(FORELANE_|DATABASE_URL$|INIT_CWD$|NODE_(ENV|PATH)$|VITEST|GIT_|npm_(?!config_)|npm_config_(local_prefix|allow))/;
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !ADDED.test(name))),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .join(delimiter),
};

async function run(program, args, options = {}) {
  const running = promisify(execFile)(program, args, { cwd: project, env, ...options });
  return (await running.catch((error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)))).stdout;
}

async function install(source) {
  // npm makes the command executable only when it makes the link to it.
  for (const path of ["node_modules/forelane", "node_modules/.bin/forelane", ".forelane"])
    rmSync(join(project, path), { recursive: true, force: true });
  await run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", source]);
}

async function serve(flags) {
  const args = ["serve", "--port", "0", "--clock", iso("08:00"), ...flags];
  const command = join(project, "node_modules/.bin/forelane");
  expect(await run(command, ["--version"])).toMatch(/^\d+\.\d+\.\d+\n$/);
  const child = spawn(process.execPath, [...QUICK_START, command, ...args], { cwd: project, env });
  const exited = once(child, "close");
  onTestFinished(() => (child.kill(), exited), 60_000);
  let output = "";
  return new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => (output += text));
    child.stdout.on("data", (text) => {
      const [, url] = /ready at (\S+)\n/.exec((output += text)) ?? [];
      if (url) resolve(httpClient(url));
    });
    exited.then(() => reject(new Error(output)), reject);
  });
}

async function doesTheMainJob(server, [start, destination]) {
  const { body: trip } = await server.post("/v1/trips", { id: "main", start, destination, departAt: iso("08:10") });
  const { id, name, enterAt } = trip.segments.find(({ name, enterAt, exitAt }) => name && enterAt < exitAt);
  expect((await server.get(`/v1/occupancy?at=${enterAt}`)).body.segments).toEqual([{ id, count: 1 }]);
  await server.post("/v1/queries", { id: "roads", cql: "SELECT road FROM occupancy" });
  expect((await server.get(`/v1/queries/roads/result?at=${enterAt}`)).body.rows).toEqual([{ road: name }]);
  expect((await server.get(`/v1/places?q=${encodeURIComponent(name)}`)).body.places[0].name).toBe(name);

  for (const page of ["/", "/drive", "/docs"]) {
    const assets = (await (await fetch(server.url + page)).text()).match(/\/assets\/[^"]+/g);
    for (const asset of assets) expect((await fetch(server.url + asset, { method: "HEAD" })).status, asset).toBe(200);
  }
}

/** Runs the first example on a page of the manual that imports the package. */
function runExample(page, more = {}) {
  const [, code] = /```js\n(import [^\n]*"forelane\/.*?)```/s.exec(readFileSync(join(ROOT, "docs", page), "utf8"));
  writeFileSync(join(project, "example.js"), code);
  return run(process.execPath, ["example.js"], { env: { ...env, NO_COLOR: "1", ...more } });
}

/** Each `@ts-expect-error` fails unless the declarations are found, and are more than `any`. */
const TYPED = `
import { Forelane } from "forelane/client";
import { insertion, Stream } from "forelane/stream";
const forelane = new Forelane("http://127.0.0.1");
const { distanceM }: { distanceM: number } = await forelane.trips.book({ start: [0, 0], destination: [1, 1] });
const counts: { count: number }[] = (await forelane.subscribe({ road: "A" })).at(0);
forelane.trips.list({ status: ["driving"], limit: 5 });
// @ts-expect-error
await forelane.trips.book({ start: [0, 0] });
// @ts-expect-error
forelane.trips.list({ status: "flying" });
// @ts-expect-error
Stream.source<{ kmh: number }>().filter(({ mph }) => mph);
// @ts-expect-error
insertion("a", "now", 1, {});`;

const REQUIRED = /(?<=(?:\brequire|createRequire\(import\.meta\.url\))\(")[^"]+/g;

function importsOfBuild() {
  const files = ["backend", "routing", "types"].flatMap((folder) =>
    readdirSync(join(installed, "dist", folder), { recursive: true, withFileTypes: true }).filter((one) =>
      one.isFile(),
    ),
  );
  const names = files
    .map((file) => readFileSync(join(file.parentPath, file.name), "utf8"))
    .flatMap((code) => [
      ...ts.preProcessFile(code).importedFiles.map(({ fileName }) => fileName),
      ...(code.includes("createRequire") ? (code.match(REQUIRED) ?? []) : []),
    ])
    .flatMap((name) => (isBuiltin(name) ? [] : (/^(@[^/]+\/)?[^./][^/]*/.exec(name)?.[0] ?? [])));
  return [...new Set(names)].filter((name) => name !== "forelane").sort();
}

test("from its tarball it serves the bundled city, and its libraries have types", { timeout: INSTALL_MS }, async () => {
  const tarball = await run("npm", ["pack", "--silent", "--pack-destination", project], { cwd: ROOT });
  await install(join(project, tarball.trim()));
  const { dependencies } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  expect(importsOfBuild()).toEqual(Object.keys(dependencies).sort());

  const server = await serve([]);
  const printed = await runExample("api.md", { FORELANE_URL: server.url });
  expect(printed).toBe("[ { count: 1 } ]\nvan-7 cancelled\n404 not-found\n");
  await doesTheMainJob(server, [
    [11.953, 57.6995],
    [11.9865, 57.7075],
  ]);

  writeFileSync(join(project, "typed.ts"), TYPED);
  const strictly = "--noEmit --strict --skipLibCheck --module nodenext --target es2023".split(" ");
  await run(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc"), ...strictly, "typed.ts"]);
});

test("from a git URL it builds itself, and serves a user's map", { timeout: INSTALL_MS }, async () => {
  // A repository of the files as they are now, committed or not.
  const repository = join(project, "forelane.git");
  await run("git", ["init", "--quiet", "--bare", repository]);
  const git = [
    "--git-dir",
    repository,
    "--work-tree",
    ROOT,
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@localhost",
    "-c",
    "core.compression=0",
  ];
  await run("git", [...git, "add", "--all"], { cwd: ROOT });
  await run("git", [...git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "All"], { cwd: ROOT });
  await install(`git+${pathToFileURL(repository)}`);

  copyBlankDatabase(join(project, ".forelane"));
  await doesTheMainJob(await serve(["--map", townFile]), [town.position("A"), town.position("E")]);
  expect(await runExample("reference/cql.md")).toContain("key: 'Parkgatan', value: 12");
  const script = 'console.log(typeof (await import("forelane/client")).Forelane)';
  expect(await run(process.execPath, ["--input-type=module", "--eval", script])).toBe("function\n");
  const { exports } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  for (const name of ["./client", "./stream"])
    expect(readFileSync(join(installed, exports[name].types), "utf8")).toContain("export ");
});
