import type { Server as HttpServer } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { join } from "node:path";
import { namesIn, readCredentials, selfSigned } from "./certificate.ts";
import { bind, urlOf } from "./listen.ts";
import { outwardAddresses, type Listening } from "./phone-access.ts";
import type { ServeOptions } from "./serve-options.ts";

const DEFAULT_PORT = 8443;

export interface SecureServer extends Pick<Listening, "httpsPort" | "names"> {
  url: string;
  close(): void;
}

/** A second door to the plain server: whatever answers there, now or later, answers here too, sockets included. */
export async function listenSecurely(http: HttpServer, options: ServeOptions): Promise<SecureServer> {
  const { host, port, data, tlsCert, tlsKey, httpsPort = port === 0 ? 0 : DEFAULT_PORT } = options;
  const { address } = http.address() as AddressInfo;
  const hosts = new Set(["localhost", "127.0.0.1", "::1", host, ...outwardAddresses(address)]);
  for (const wildcard of ["0.0.0.0", "::"]) hosts.delete(wildcard);
  const own = tlsCert && tlsKey ? await readCredentials(tlsCert, tlsKey) : undefined;
  const https = createServer(own ?? (await selfSigned(join(data, "tls"), [...hosts])));
  https.keepAliveTimeout = http.keepAliveTimeout;
  https.on("request", (request, response) => http.emit("request", request, response));
  https.on("upgrade", (request, socket, head) => http.emit("upgrade", request, socket, head) || socket.destroy());
  // `closeAllConnections` knows only those that have finished their handshake.
  const connections = new Set<Socket>();
  https.on("connection", (socket: Socket) => connections.add(socket.once("close", () => connections.delete(socket))));
  const bound = await bind(https, host, httpsPort, "--https-port");
  return {
    url: urlOf("https", host, bound.port),
    httpsPort: bound.port,
    names: own && namesIn(own),
    close() {
      https.close();
      for (const socket of connections) socket.destroy();
    },
  };
}
