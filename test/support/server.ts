import { spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { loadMap } from "../../routing/load-map.ts";
import { copyBlankDatabase, QUICK_START } from "./blank-database.ts";
import { BUILT } from "./build.ts";
import { scratchFolder } from "./folders.ts";
import { copySharedDatabase } from "./shared-postgres.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Most of a server's code runs too few times in a test to repay being optimized. Later versions of V8 lack the flag. */
export const SHORT_LIFE = [
  ...QUICK_START,
  ...(process.version.startsWith("v20.") ? ["--interrupt-budget=2000000"] : []),
];

/** Runs the command line as a process, with none of the settings of the person testing, nor certificates to be read. */
export function spawnForelane(args, env = {}, { built = BUILT } = {}) {
  const program = built ? ["dist/backend/cli/main.js"] : ["--import", "tsx", "backend/cli/main.ts"];
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(FORELANE_|DATABASE_URL$|NATS_URL$|INIT_CWD$)/.test(name),
  );
  const child = spawn(process.execPath, [...(process.env.VITEST ? SHORT_LIFE : []), ...program, ...args], {
    cwd: ROOT,
    env: { ...Object.fromEntries(inherited), ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const exited = once(child, "close").then(([code]) => ({ code, ...output }));
  return { child, output, exited };
}

export function httpClient(url) {
  const send =
    (method) =>
    async (path, body, headers = {}) => {
      const text = typeof body === "string" ? body : JSON.stringify(body);
      const response = await fetch(url + path, {
        method,
        body: text,
        headers: { "content-type": "application/json", ...headers },
      });
      return { status: response.status, headers: response.headers, body: await response.json() };
    };
  return {
    url,
    get: (path, headers) => send("GET")(path, undefined, headers),
    post: send("POST"),
    put: send("PUT"),
    patch: send("PATCH"),
    delete: send("DELETE"),
  };
}

/** Each server would load the world's borders to prepare a drawn map, and the test's process has them already. */
async function prepareMapFor(flags, data) {
  if (!process.env.VITEST || !flags.includes("--map")) return;
  const file = resolve(ROOT, flags[flags.lastIndexOf("--map") + 1]);
  if (file.endsWith(".osm")) await loadMap(file, { cacheDir: join(data, "maps") });
}

/** The variables that keep a server on the embedded database. */
export const EMBEDDED = { DATABASE_URL: "" };

/**
 * A real server on a free port. Without `--data` it has a folder of its own, which `stop` removes, and unless it is
 * given a DATABASE_URL, a database on the shared PostgreSQL if there is one.
 */
export async function startServer(flags = [], variables = {}, options = {}) {
  const folder = flags.includes("--data") ? undefined : scratchFolder();
  const data = folder?.path ?? flags[flags.indexOf("--data") + 1];
  const DATABASE_URL = variables.DATABASE_URL ?? (folder && (await copySharedDatabase()));
  const env = { ...variables, ...(DATABASE_URL && { DATABASE_URL }) };
  if (!DATABASE_URL && !flags.includes("--demo")) copyBlankDatabase(data);
  await prepareMapFor(flags, data);
  const { child, output, exited } = spawnForelane(
    ["serve", "--port", "0", ...(folder ? ["--data", folder.path] : []), ...flags],
    env,
    options,
  );
  const url = await new Promise((found, reject) => {
    child.stdout.on("data", () => {
      const ready = /^Forelane is ready at (\S+)\n/m.exec(output.stdout);
      if (ready) found(ready[1]);
    });
    exited.then(({ code, stderr }) => reject(new Error(`The server ended with ${code}: ${stderr}`)));
  });
  async function stop(signal = "SIGTERM") {
    child.kill(signal);
    const result = await exited;
    folder?.remove();
    return result;
  }
  return { ...httpClient(url), child, output, stop };
}
