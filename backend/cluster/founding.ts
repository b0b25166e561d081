/** A cluster is one database and one stream. The first node to start binds them to each other, and to its map. */
import type { NatsConnection } from "@nats-io/transport-node";
import { createHash, randomUUID } from "node:crypto";
import { pack } from "../../routing/graph/pack.ts";
import type { RoadGraph } from "../../routing/graph/road-graph.ts";
import { dropCharter, readCharter, writeCharter, type Charter } from "../storage/cluster-charter.ts";
import type { Database, Session } from "../storage/database.ts";
import { migrate } from "../storage/migrations.ts";
import { StoreError } from "../storage/store-error.ts";
import { patiently } from "./connection.ts";
import { createLeaseBucket, deleteLeaseBucket } from "./lease.ts";
import { LogStream, REPLICAS, unlessMissing } from "./log-stream.ts";
import { FORMAT } from "./proposal.ts";

/** "Founding" in ASCII. */
const FOUNDING_LOCK = "5075404389966048871";
const DISSOLVE = "stop all nodes and run `forelane cluster dissolve`";

export const digestOfMap = ({ mapped }: RoadGraph) =>
  createHash("sha256")
    .update(new Uint8Array(pack(mapped)))
    .digest("hex")
    .slice(0, 16);

async function lastPosition(session: Session): Promise<number> {
  return Number((await session.query<{ last: string | null }>("SELECT max(position) AS last FROM log")).rows[0].last);
}

function checkFits(charter: Charter, name: string, map: Charter["map"]): void {
  if (charter.name !== name)
    throw new StoreError(`The database belongs to the cluster "${charter.name}", not "${name}".`);
  if (charter.format !== FORMAT) {
    throw new StoreError(
      `The cluster's log has format ${charter.format}, and this node writes ${FORMAT}; ${DISSOLVE}.`,
    );
  }
  if (charter.map.digest === map.digest) return;
  throw new StoreError(
    `This node has another map than the cluster: ${map.name} (${map.digest}), not ${charter.map.name} ` +
      `(${charter.map.digest}). Give it the same file, --bbox and version. To change the cluster's map, ${DISSOLVE}.`,
  );
}

/** Nothing, if there is no stream. */
async function stateOf(stream: LogStream, { id }: Pick<Charter, "id">) {
  const state = await patiently("The cluster's stream does not answer; are most NATS servers up, with JetStream?", () =>
    stream.state().catch(unlessMissing),
  );
  if (!state || state.id === id) return state;
  throw new StoreError(
    `The stream ${stream.name} belongs to a cluster with another database. Check DATABASE_URL, or give another --cluster-name.`,
  );
}

async function found(nats: NatsConnection, session: Session, charter: Charter, stream: LogStream): Promise<void> {
  const exists = await stateOf(stream, charter);
  await writeCharter(session, charter);
  await patiently(`Cannot make the cluster's stream, which needs ${REPLICAS} NATS servers with JetStream`, async () => {
    if (!exists) await stream.create(charter.id);
    await createLeaseBucket(nats, charter.name);
  });
  await writeCharter(session, { ...charter, founded: true });
}

/** Brings the tables up to date, and gives the cluster's stream. Nodes that start together take turns. */
export async function foundOrJoin(nats: NatsConnection, { pool }: Database, name: string, map: Charter["map"]) {
  const session = await pool.connect();
  try {
    await session.query("SELECT pg_advisory_lock($1)", [FOUNDING_LOCK]);
    const known = await readCharter(session);
    if (known) checkFits(known, name, map);
    await migrate(session);
    const written = await lastPosition(session);
    const charter = known ?? { id: randomUUID(), name, base: written, format: FORMAT, map, founded: false };
    const stream = await LogStream.bind(nats, name, charter.base);
    if (!charter.founded) await found(nats, session, charter, stream);
    const state = await stateOf(stream, charter);
    if (!state || state.last < written) {
      throw new StoreError(
        `NATS has lost the cluster's stream, or its end. To go on from history, ${DISSOLVE} --force.`,
      );
    }
    if (state.first > (await lastPosition(session)) + 1) {
      throw new StoreError(
        `The database lacks records that the stream has dropped. To go on without them, ${DISSOLVE} --force.`,
      );
    }
    return stream;
  } finally {
    session.release(true);
  }
}

/** Makes a cluster's database an ordinary one again, and says how many records went with the stream. */
export async function dissolve(nats: NatsConnection, { pool }: Database, force: boolean) {
  const charter = await readCharter(pool);
  if (!charter) throw new StoreError("The database that DATABASE_URL names does not belong to a cluster.");
  const stream = await LogStream.bind(nats, charter.name, charter.base);
  const state = await stateOf(stream, charter);
  const lost = Math.max(0, (state?.last ?? 0) - (await lastPosition(pool)));
  if (!force && !state) throw new StoreError(`NATS has no stream ${stream.name}. Check NATS_URL, or add --force.`);
  if (!force && lost > 0) {
    throw new StoreError(
      `${lost} records are not in history yet. Start one node and stop it again, or add --force to lose them.`,
    );
  }
  await patiently("Cannot delete the cluster's stream", async () => {
    await deleteLeaseBucket(nats, charter.name).catch(unlessMissing);
    await stream.delete().catch(unlessMissing);
  });
  await dropCharter(pool);
  return lost;
}
