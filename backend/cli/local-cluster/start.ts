import { join } from "node:path";
import { createInterface } from "node:readline";
import { lockFolder } from "../../storage/folder-lock.ts";
import { UsageError } from "../flags.ts";
import type { Defer } from "../teardown.ts";
import { natsServers } from "./nats-servers.ts";
import { startPostgres } from "./postgres.ts";
import { locate, run } from "./programs.ts";

const READY = /^Forelane is ready at (\S+)\n/m;

export interface LocalCluster {
  data: string;
  nodes: number;
  /** The first node's. The others follow it, unless it is 0. */
  port: number;
  serveFlags: string[];
}

function needed(name: string, debianPackage: string): string {
  const path = locate(name);
  if (path) return path;
  throw new UsageError(`${name} is not installed, or not on the PATH. Debian's package is ${debianPackage}.`);
}

/** Each program is in a process group of its own, so that Ctrl-C reaches this one alone, which stops them in order. */
export async function startLocalCluster({ data, nodes, port, serveFlags }: LocalCluster, defer: Defer): Promise<void> {
  const [nats, initdb] = [needed("nats-server", "nats-server"), needed("initdb", "postgresql")];
  defer(lockFolder(data));
  const servers = await natsServers(nats, join(data, "nats"));
  const running = servers.map((server) => server.start({ detached: true }));
  defer(() => Promise.all(running.map((server) => server.stop())));
  const DATABASE_URL = await startPostgres(initdb, join(data, "postgresql"), defer);
  await Promise.all(running.map(({ ready }) => ready));
  servers.forEach(({ name }, index) => console.log(`${name}: process ${running[index].child.pid}`));

  const env = { ...process.env, DATABASE_URL, NATS_URL: servers.map(({ url }) => url).join(), npm_lifecycle_event: "" };
  const started = Array.from({ length: nodes }, (_, index) => {
    const name = `node-${index + 1}`;
    const flags = ["serve", "--data", join(data, name), "--port", String(port && port + index), ...serveFlags];
    const node = run(process.execPath, [...process.execArgv, process.argv[1], ...flags], READY, {
      env,
      detached: true,
    });
    console.log(`${name}: process ${node.child.pid}`);
    for (const input of [node.child.stdout, node.child.stderr]) {
      if (input) createInterface({ input }).on("line", (line) => console.log(`${name}: ${line}`));
    }
    node.child.on("exit", (code, signal) => console.log(`${name}: ended with ${signal ?? code}`));
    return node;
  });
  // One after another, so that the last holds the lease and writes all to history.
  for (const node of started) defer(() => node.stop());
  await Promise.all(started.map(({ ready }) => ready));
  console.log(`The cluster is ready, with its data in ${data}. Ctrl-C stops it.`);
}
