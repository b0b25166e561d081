import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { SUMO_ENV } from "./programs.ts";
import { commands, decodeMessage, encodeMessage } from "./traci-wire.ts";

const LOOPBACK = "127.0.0.1";

async function freePort() {
  const probe = createServer().listen(0, LOOPBACK);
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

async function connectOnceListening(port, isRunning) {
  while (isRunning()) {
    const socket = connect({ host: LOOPBACK, port, noDelay: true });
    try {
      await once(socket, "connect");
      return socket;
    } catch (error) {
      if (error.code !== "ECONNREFUSED") throw error;
      await sleep(50);
    }
  }
  throw new Error("sumo ended before it listened");
}

/** Starts sumo, and gives `use` a function that sends it a batch of commands. Its files are complete on return. */
export async function withSumo(args, use) {
  const port = await freePort();
  const sumo = spawn("sumo", [...args, `--remote-port=${port}`], {
    env: SUMO_ENV,
    stdio: ["ignore", "ignore", "inherit"],
  });
  const ended = once(sumo, "close");
  let socket;
  try {
    socket = await connectOnceListening(port, () => sumo.exitCode === null && sumo.signalCode === null);
    const chunks = socket[Symbol.asyncIterator]();
    async function send(batch) {
      if (batch.length === 0) return [];
      socket.write(encodeMessage(batch));
      let answer = Buffer.alloc(0);
      while (answer.length < 4 || answer.length < answer.readInt32BE(0)) {
        const { value, done } = await chunks.next();
        if (done) throw new Error("sumo ended in the middle of the run");
        answer = Buffer.concat([answer, value]);
      }
      return decodeMessage(answer);
    }
    const result = await use(send);
    await send([commands.close()]);
    const [code] = await ended;
    if (code !== 0) throw new Error(`sumo ended with ${code}`);
    return result;
  } finally {
    sumo.kill("SIGKILL");
    socket?.destroy();
  }
}
