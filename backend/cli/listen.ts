import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { isIPv6, type AddressInfo } from "node:net";
import { Problem } from "../protocol/problem.ts";
import { sendProblem } from "../server/problems.ts";
import { UsageError } from "./flags.ts";

/** Takes the port before the slow work of starting, so that a busy one is refused at once. Until then it answers 503. */
export async function listen(host: string, port: number): Promise<{ http: Server; url: string; ownUrl: string }> {
  const http = createServer((request, response) => {
    if (request.url === "/healthz") response.setHeader("content-type", "application/json").end('{"status":"ok"}');
    else sendProblem(response, new Problem("unavailable", "the server is still starting"));
  });
  // Longer than clients and proxies keep an idle connection, so that they never reuse one just as it is closed.
  http.keepAliveTimeout = 65_000;
  try {
    await once(http.listen(port, host), "listening");
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    const causes: Record<string, string> = {
      EADDRINUSE: `Port ${port} on ${host} is already in use. Stop what is using it, or give another --port (0 picks a free one).`,
      EACCES: `This user may not listen on port ${port}. Give a --port above 1023.`,
    };
    throw new UsageError(
      causes[code] ?? `Cannot listen on --host ${host}: is it an address of this machine? (${message})`,
    );
  }
  const bound = http.address() as AddressInfo;
  if (!/^(127\.|::1$)/.test(bound.address)) {
    console.warn(`Forelane has no access control: whoever can reach ${host} can read and change every trip.`);
  }
  const urlOf = (name: string) => `http://${isIPv6(name) ? `[${name}]` : name}:${bound.port}`;
  const loopbacks: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };
  return { http, url: urlOf(host), ownUrl: urlOf(loopbacks[bound.address] ?? bound.address) };
}
