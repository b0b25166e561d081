import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync } from "node:fs";
import { dirname, join } from "node:path";
import pg from "pg";
import { unprivileged } from "../../backend/cli/local-cluster/postgres.ts";
import { scratchFolder } from "./folders.ts";

const INITDB_FLAGS = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"];

/** A scratch folder with PostgreSQL's files in `data`, and the options with which its programs run there. */
function newFolder(initdb) {
  const folder = scratchFolder();
  const user = unprivileged();
  if (user.uid) chownSync(folder.path, user.uid, user.gid);
  const options = { ...user, cwd: folder.path };
  const blank = process.env.BLANK_POSTGRES;
  if (blank) execFileSync("cp", ["-Rp", blank, "data"], options);
  else execFileSync(initdb, INITDB_FLAGS, options);
  return { folder, options };
}

/** Lets every PostgreSQL after it begin with a copy, which is quicker than `initdb`. Returns the way to remove it. */
export function makeBlankPostgres(initdb) {
  const { folder } = newFolder(initdb);
  process.env.BLANK_POSTGRES = join(folder.path, "data");
  return folder.remove;
}

/** A real PostgreSQL of its own, on a Unix socket in a scratch folder. `initdb` is that program's path. */
export async function startPostgres(initdb, settings = {}) {
  const { folder, options } = newFolder(initdb);
  const flags = Object.entries({ listen_addresses: "", ...settings }).flatMap(([name, value]) => [
    "-c",
    `${name}=${value}`,
  ]);
  const urlOf = (name) => `postgresql://postgres@/${name}?host=${encodeURIComponent(folder.path)}&port=5432`;
  let server;
  let databases = 0;

  async function start() {
    server = spawn(
      join(dirname(initdb), "postgres"),
      ["-D", "data", "-k", folder.path, "-p", "5432", ...flags],
      options,
    );
    let log = "";
    await new Promise((resolve, reject) => {
      server.stderr.on("data", (text) => (log = log.slice(-2000) + text).includes("ready to accept") && resolve());
      server.on("exit", () => reject(new Error(`PostgreSQL did not start: ${log}`)));
    });
  }

  /** SIGQUIT is PostgreSQL's crash: it ends at once, and recovers at its next start. */
  async function crash() {
    if (server.kill("SIGQUIT")) await once(server, "exit");
  }

  /** The URL of a new, empty database. */
  async function createDatabase() {
    const name = `forelane_${++databases}`;
    const client = new pg.Client(urlOf("postgres"));
    await client.connect();
    await client.query(`CREATE DATABASE ${name}`);
    await client.end();
    return urlOf(name);
  }

  await start();
  return { createDatabase, pid: () => server.pid, start, crash, stop: () => crash().then(folder.remove) };
}
