import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePorts, run, type Program } from "./programs.ts";

const COUNT = 3;

export interface NatsServer {
  name: string;
  url: string;
  /** With its store as it was left. */
  start(options?: { detached?: boolean }): Program;
}

/** Before 2.10, NATS has no way to sync each write to disk. */
function syncsOnRequest(program: string): boolean {
  const [major, minor] = (/(\d+)\.(\d+)/.exec(execFileSync(program, ["-v"]).toString()) ?? []).slice(1).map(Number);
  return major > 2 || minor >= 10;
}

/** Lays out three NATS servers on loopback, under a folder. They take only a password that is made up here. */
export async function natsServers(program: string, folder: string): Promise<NatsServer[]> {
  const ports = await freePorts(2 * COUNT);
  const login = { user: "forelane", password: randomBytes(16).toString("hex") };
  const addressAt = (port: number) => `nats://${login.user}:${login.password}@127.0.0.1:${port}`;
  const sync = syncsOnRequest(program) && { sync_interval: "always" };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return ports.slice(0, COUNT).map((port, index) => {
    const name = `nats-${index + 1}`;
    const settings = {
      server_name: name,
      listen: `127.0.0.1:${port}`,
      authorization: login,
      jetstream: { store_dir: join(folder, name), ...sync },
      cluster: {
        name: "forelane",
        listen: `127.0.0.1:${ports[COUNT + index]}`,
        authorization: login,
        routes: ports.slice(COUNT).map(addressAt),
      },
    };
    const file = join(folder, `${name}.conf`);
    writeFileSync(file, JSON.stringify(settings, undefined, 2), { mode: 0o600 });
    return { name, url: addressAt(port), start: (options) => run(program, ["-c", file], /Server is ready/, options) };
  });
}
