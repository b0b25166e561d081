import { once } from "node:events";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Server } from "socket.io";
import { io } from "socket.io-client";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { readCredentials, selfSigned } from "../../../backend/cli/certificate.ts";
import { listenSecurely } from "../../../backend/cli/https.ts";
import { listen } from "../../../backend/cli/listen.ts";
import { invitation, phoneAccess } from "../../../backend/cli/phone-access.ts";
import { scratchFolder } from "../../support/folders.ts";

const folder = scratchFolder();
afterAll(folder.remove);
const path = (...parts) => join(folder.path, ...parts);

test("a certificate is kept until it lacks an address or is about to expire", async () => {
  const first = await selfSigned(path("kept"), ["localhost", "::1", "192.0.2.7"]);
  expect(statSync(path("kept/key.pem")).mode & 0o077).toBe(0);
  expect(await selfSigned(path("kept"), ["::1", "192.0.2.7"])).toEqual(first);
  const moved = await selfSigned(path("kept"), ["192.0.2.8"]);
  expect(moved.cert).not.toBe(first.cert);
  expect((await selfSigned(path("kept"), ["192.0.2.8"], Date.now() + 790 * 86_400_000)).cert).not.toBe(moved.cert);
});

test("the user's own files are read however they were saved, and a wrong one is named", async () => {
  const own = await selfSigned(path("own"), ["localhost"]);
  await selfSigned(path("other"), ["localhost"]);
  const [cert, key] = [path("own/cert.pem"), path("own/key.pem")];
  writeFileSync(cert, `\ufeff${own.cert.replaceAll("\n", "\r\n")}`, "utf16le");
  expect(await readCredentials(cert, key)).toEqual(own);
  await expect(readCredentials(key, cert)).rejects.toThrow(/^--tls-cert .* holds no certificate/);
  await expect(readCredentials(cert, path("none"))).rejects.toThrow(/^--tls-key .* does not exist/);
  await expect(readCredentials(cert, path("other/key.pem"))).rejects.toThrow(/is not the key of/);
});

test.each(["polling", "websocket"])("a client that trusts the certificate connects by %s", async (transport) => {
  const options = { host: "127.0.0.1", port: 0, data: folder.path };
  const { http } = await listen(options.host, 0);
  const secure = await listenSecurely(http, options);
  const sockets = new Server(http);
  sockets.on("connection", (socket) => socket.emit("hello", socket.handshake.secure));
  const { cert } = await readCredentials(path("tls/cert.pem"), path("tls/key.pem"));
  const client = io(secure.url, { ca: cert, transports: [transport], reconnection: false, forceNew: true });
  onTestFinished(() => {
    client.close();
    secure.close();
    return sockets.close();
  });
  expect(await once(client, "hello")).toEqual([true]);
  await expect(listenSecurely(http, { ...options, httpsPort: secure.httpsPort })).rejects.toThrow(
    /another --https-port/,
  );
});

const v4 = (address, internal = false) => [{ address, family: "IPv4", internal }];
const INTERFACES = { lo: v4("127.0.0.1", true), docker0: v4("198.51.100.1"), wlan0: v4("192.0.2.7") };

test.each([
  [{ address: "127.0.0.1" }, [], /with --host 0.0.0.0 --https\.$/],
  [{ address: "::1", httpsPort: 8443 }, [], /with --host 0.0.0.0\.$/],
  [{ address: "192.0.2.7" }, ["http://192.0.2.7:8080/drive"], /only to HTTPS pages.* --https/],
  [{ address: "0.0.0.0", httpsPort: 8443 }, ["https://192.0.2.7:8443/drive", "https://198.51.100.1:8443/drive"], /^$/],
  [
    { address: "2001:db8::1", httpsPort: 443, names: ["cars.example"] },
    ["https://cars.example:443/drive", "https://[2001:db8::1]:443/drive"],
    /^$/,
  ],
])("a phone is told how to reach a server on %j", (listening, urls, hint) => {
  const access = phoneAccess({ port: 8080, ...listening }, INTERFACES);
  expect([access.urls, access.hint ?? ""]).toEqual([urls, expect.stringMatching(hint)]);
  expect(invitation(access).join().includes("█")).toBe(urls.length > 0);
});
