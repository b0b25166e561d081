/** From a driver's report to the event on that driver's socket, with every driver connected. */
import { setTimeout } from "node:timers/promises";
import { io } from "socket.io-client";
import { loadNow, rounded } from "./load.ts";

const REPORTS = 750;
const REPORTS_A_SECOND = 50;
const CONNECTING_AT_ONCE = 100;
const PATIENCE_MS = 120_000;

async function connect(url, id, sockets) {
  const socket = io(url, { transports: ["websocket"], reconnection: false, forceNew: true, timeout: PATIENCE_MS });
  sockets.set(id, socket);
  const { error } = await socket.timeout(PATIENCE_MS).emitWithAck("subscribe", { trip: id, driver: true });
  if (error) throw new Error(`A driver was refused: ${error.detail}`);
}

/** Undefined if the new destination has no route, and infinite if an overloaded server did not take the report. */
async function timeReport(server, id, socket, destination, dueAt) {
  const heard = new Promise((resolve) => {
    socket.on("trip", ({ reason }) => reason === "replan" && resolve(performance.now() - dueAt));
    socket.on("disconnect", () => resolve(Infinity));
  });
  const answer = await server.post(`/v1/trips/${id}/reports`, { kind: "replan", destination }).catch(() => undefined);
  if (!answer || answer.status === 429 || answer.status === 503) return Infinity;
  const { status, body } = answer;
  if (status === 200) return heard;
  if (body.code !== "no-route") throw new Error(`A report was refused: ${body.detail}`);
}

export async function measureLatency(server, trips, demand) {
  const sockets = new Map();
  try {
    for (let first = 0; first < trips.length; first += CONNECTING_AT_ONCE) {
      const next = trips.slice(first, first + CONNECTING_AT_ONCE);
      await Promise.all(next.map(({ id }) => connect(server.url, id, sockets)));
    }
    const reporting = trips.filter(({ arriveAt }) => Date.parse(arriveAt) > Date.now() + PATIENCE_MS).slice(0, REPORTS);
    // Reports keep to a schedule and are timed from it, so a server that stalls is charged for all that it holds up.
    const startedAt = performance.now();
    const times = await Promise.all(
      reporting.map(async ({ id }, index) => {
        const dueAt = startedAt + (1000 * index) / REPORTS_A_SECOND;
        await setTimeout(dueAt - performance.now());
        return timeReport(server, id, sockets.get(id), demand.ends()[1], dueAt);
      }),
    );
    const sorted = times.filter((ms) => ms !== undefined).sort((a, b) => a - b);
    const at = (share) => rounded(sorted[Math.ceil(share * sorted.length) - 1]);
    const drivers = [...sockets.values()].filter(({ connected }) => connected).length;
    return {
      drivers,
      reports: sorted.length,
      failed: sorted.filter((ms) => ms === Infinity).length,
      "p50, ms": at(0.5),
      "p99, ms": at(0.99),
      load: loadNow(),
    };
  } finally {
    for (const socket of sockets.values()) socket.close();
  }
}
