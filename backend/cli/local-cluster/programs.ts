import { spawn, type ChildProcess, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { basename, delimiter, join } from "node:path";
import { UsageError } from "../flags.ts";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const KEPT_CHARACTERS = 4000;

/** Debian keeps both PostgreSQL's and NATS's servers off a user's PATH. */
export function locate(name: string): string | undefined {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  const folders = [
    ...(process.env.PATH ?? "").split(delimiter),
    ...versions.sort((a, b) => Number(b) - Number(a)).map((version) => join(DEBIAN_POSTGRES, version, "bin")),
    "/usr/sbin",
  ];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export interface Program {
  child: ChildProcess;
  /** Resolves once it has said that it is ready, and rejects with its last words if it ends before. */
  ready: Promise<void>;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

export function run(path: string, flags: string[], saysReady: RegExp, options: SpawnOptions = {}): Program {
  const child = spawn(path, flags, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const ended = new Promise((resolve) => child.on("close", resolve).on("error", resolve));
  let said = "";
  const ready = new Promise<void>((resolve, reject) => {
    for (const output of [child.stdout, child.stderr]) {
      output.setEncoding("utf8").on("data", (text: string) => {
        said = said.slice(-KEPT_CHARACTERS) + text;
        if (saysReady.test(said)) resolve();
      });
    }
    void ended.then(() => reject(new UsageError(`${basename(path)} ended before it was ready:\n${said.trim()}`)));
  });
  ready.catch(() => {}); // One that is stopped early may not be awaited.
  return {
    child,
    ready,
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      await ended;
    },
  };
}
