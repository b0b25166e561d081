import { execFileSync, type SpawnOptions } from "node:child_process";
import { chmodSync, chownSync, existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { UsageError } from "../flags.ts";
import type { Defer } from "../teardown.ts";
import { run } from "./programs.ts";

/** PostgreSQL refuses to run as root. */
export function unprivileged(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const [uid, gid] = ["-u", "-g"].map((which) => Number(execFileSync("id", [which, "nobody"])));
  return { uid, gid };
}

/** Starts a PostgreSQL in a folder, and gives its URL. It listens on no port, only on a socket in a private folder. */
export async function startPostgres(initdb: string, folder: string, defer: Defer) {
  const user = unprivileged();
  // A socket's path has to be short.
  const sockets = mkdtempSync(join(tmpdir(), "forelane-"));
  defer(() => rmSync(sockets, { recursive: true, force: true }));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (user.uid) {
    for (const path of [folder, sockets]) chownSync(path, user.uid, user.gid ?? 0);
    // That user may pass through the cluster's folder. All else in it is closed by itself.
    chmodSync(dirname(folder), 0o711);
  }
  const options: SpawnOptions = { ...user, cwd: sockets, detached: true };
  try {
    const flags = ["-D", folder, "-U", "forelane", "-A", "trust", "-E", "UTF8", "--locale=C"];
    if (!existsSync(join(folder, "PG_VERSION"))) execFileSync(initdb, flags, { ...options, stdio: "pipe" });
  } catch (error) {
    const hint = user.uid
      ? " It runs as the user nobody, who must be able to reach that folder: try --data /var/tmp/forelane-cluster."
      : "";
    throw new UsageError(`PostgreSQL could not be set up in ${folder}.${hint}\n${(error as Error).message}`);
  }
  const flags = ["-D", folder, "-k", sockets, "-p", "5432", "-c", "listen_addresses="];
  const server = run(join(dirname(initdb), "postgres"), flags, /ready to accept/, options);
  defer(() => server.stop("SIGINT"));
  await server.ready;
  return `postgresql://forelane@/postgres?host=${encodeURIComponent(sockets)}&port=5432`;
}
