import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { isIPv6, type AddressInfo, type Server as NetServer } from "node:net";
import { turningAway } from "./door.ts";
import { UsageError } from "./flags.ts";

export const urlOf = (scheme: string, host: string, port: number) =>
  `${scheme}://${isIPv6(host) ? `[${host}]` : host}:${port}`;

/** `portFlag` is the flag that a refusal tells the user to change. */
export async function bind(server: NetServer, host: string, port: number, portFlag: string): Promise<AddressInfo> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    const causes: Record<string, string> = {
      EADDRINUSE: `Port ${port} on ${host} is already in use. Stop what is using it, or give another ${portFlag} (0 picks a free one).`,
      EACCES: `This user may not listen on port ${port}. Give a ${portFlag} above 1023.`,
    };
    throw new UsageError(
      causes[code] ?? `Cannot listen on --host ${host}: is it an address of this machine? (${message})`,
    );
  }
  return server.address() as AddressInfo;
}

/** Takes the port before the slow work of starting, so that a busy one is refused at once. Until then it answers 503. */
export async function listen(host: string, port: number): Promise<{ http: Server; url: string; ownUrl: string }> {
  const http = createServer(turningAway("the server is still starting"));
  // Longer than clients and proxies keep an idle connection, so that they never reuse one just as it is closed.
  http.keepAliveTimeout = 65_000;
  const bound = await bind(http, host, port, "--port");
  const loopbacks: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };
  const ownHost = loopbacks[bound.address] ?? bound.address;
  return { http, url: urlOf("http", host, bound.port), ownUrl: urlOf("http", ownHost, bound.port) };
}
