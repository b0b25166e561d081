import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { scratchFolder } from "../../support/folders.ts";
import { mishapsIn } from "../../support/mishaps.ts";
import { startPostgres } from "../../support/postgres.ts";
import { startRelay } from "../../support/relay.ts";
import { httpClient, startServer } from "../../support/server.ts";
import { iso } from "../../support/times.ts";

const PATIENCE_MS = 180_000;

/** A real server behind a relay, and the faults that it can be dealt. With `initdb` it is on a PostgreSQL of its own. */
export async function openRig(town, initdb) {
  const folder = scratchFolder();
  const map = join(folder.path, "town.osm");
  writeFileSync(map, town.xml);
  const { env, fillDisk, freeDisk } = mishapsIn(folder.path);
  const postgres = initdb && (await startPostgres(initdb));
  let wire;
  if (postgres) {
    const [, name, host] = /@\/(\w+)\?host=([^&]+)/.exec(await postgres.createDatabase());
    wire = await startRelay(() => ({ path: join(decodeURIComponent(host), ".s.PGSQL.5432") }));
    env.DATABASE_URL = `postgresql://postgres@127.0.0.1:${wire.port}/${name}`;
  }
  const start = () => startServer(["--map", map, "--data", join(folder.path, "data"), "--clock", iso("08:00")], env);
  let server = await start();
  const front = await startRelay(() => ({ host: "127.0.0.1", port: new URL(server.url).port }));
  const client = httpClient(`http://127.0.0.1:${front.port}`);

  async function restart(signal) {
    const { code, stderr } = await server.stop(signal);
    if (signal === "SIGTERM" && code !== 0) throw new Error(`SIGTERM ended the server with ${code}: ${stderr}`);
    server = await start();
  }

  /** Until a request has been refused, or for a second, since a write may find room in the files that there are. */
  async function withFullDisk(how) {
    fillDisk(how);
    const before = rig.unanswered;
    for (let waits = 0; waits < 50 && rig.unanswered === before; waits++) await setTimeout(20);
    freeDisk();
  }

  const rig = {
    url: client.url,
    unanswered: 0,
    faults: {
      "kill -9": () => restart("SIGKILL"),
      SIGTERM: () => restart("SIGTERM"),
      "workers crash": () => server.child.kill("SIGUSR2"),
      "clients cut off": front.cut,
      ...(postgres
        ? { "database cut off": wire.cut, "database crashes": () => postgres.crash().then(postgres.start) }
        : { "disk full": (random) => withFullDisk(["growth", "writes", "syncs"][Math.floor(random() * 3)]) }),
    },
    /** Sends a request again until it is answered, as the manual tells clients to. */
    async insist(method, path, body) {
      for (const until = Date.now() + PATIENCE_MS; Date.now() < until; await setTimeout(200)) {
        const hung = new Promise((resolve) =>
          AbortSignal.timeout(PATIENCE_MS).addEventListener("abort", () => resolve()),
        );
        const answer = await Promise.race([client[method](path, body).catch(() => undefined), hung]);
        if (answer?.status === 500) throw new Error(`${method} ${path} gave 500: ${server.output.stderr.slice(-3000)}`);
        if (answer && answer.status !== 503 && answer.status !== 429) return answer;
        rig.unanswered++;
      }
      throw new Error(`${method} ${path} was never answered: ${server.output.stderr.slice(-3000)}`);
    },
    async close() {
      await server.stop("SIGKILL");
      front.close();
      wire?.close();
      await postgres?.stop();
      folder.remove();
    },
  };
  return rig;
}
