// Runs the `forelane` command: a server with a manual clock, and the drivers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const COMMAND = fileURLToPath(new URL("../../dist/backend/cli/main.js", import.meta.url));

/** Without the settings of a real server, so that no simulated trip can reach its database. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(FORELANE_|DATABASE_URL$|NATS_URL$)/.test(name)),
);

export function startServer({ map, port, data: kept }, clock) {
  const data = kept ?? mkdtempSync(join(tmpdir(), "forelane-match-"));
  const children = [];
  const run = (...args) => {
    const child = spawn(process.execPath, [...process.execArgv, COMMAND, ...args.map(String)], {
      env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    const started = { child, exited: once(child, "close") };
    children.push(started);
    return started;
  };
  const server = run(
    "serve",
    "--data",
    data,
    "--log-level",
    "warn",
    "--port",
    port,
    "--clock",
    new Date(clock).toISOString(),
    ...(map ? ["--map", map] : []),
  );

  async function ready() {
    for await (const line of createInterface(server.child.stdout)) {
      const [, url] = /^Forelane is ready at (\S+)/.exec(line) ?? [];
      if (url) return { url, rehearse: (event, seed) => rehearse(url, event, seed) };
    }
    throw new Error("The server did not start.");
  }

  async function rehearse(url, event, seed) {
    const { child, exited } = run("rehearse", event, "--url", url, "--seed", seed, "--step-s", 120);
    child.stdout.resume();
    const [code] = await exited;
    if (code !== 0) throw new Error("The cars could not be driven.");
  }

  async function stop() {
    for (const { child, exited } of children.toReversed()) {
      child.stdout.resume();
      child.kill();
      await exited;
    }
    if (!kept) rmSync(data, { recursive: true, force: true });
  }

  return { ready: ready(), exited: server.exited, stop };
}
