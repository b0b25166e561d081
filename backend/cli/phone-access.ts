/** Where a phone can reach this server, and what stands in its way. */
import { isIPv6, type AddressInfo } from "node:net";
import { networkInterfaces } from "node:os";
import { renderUnicodeCompact } from "uqr";
import type { PhoneAccess } from "../protocol/phone.ts";

/** Bridges and tunnels, which a phone on the same Wi-Fi is least likely to reach. */
const VIRTUAL = /^(docker|br-|veth|virbr|vmnet|vboxnet|vEthernet|utun|tun|tailscale|wg)/;

export interface Listening extends Pick<AddressInfo, "address" | "port"> {
  httpsPort?: number;
  /** The host names in the user's own certificate. By an address, a phone would be warned in spite of it. */
  names?: string[];
}

export const isLoopback = (address: string) => /^(127\.|::1$)/.test(address);

/** What others may call a server that listens on an address. Of a wildcard, only IPv4's, since the others change daily. */
export function outwardAddresses(address: string, interfaces = networkInterfaces()): string[] {
  if (address !== "0.0.0.0" && address !== "::") return isLoopback(address) ? [] : [address];
  return Object.entries(interfaces)
    .sort(([a], [b]) => Number(VIRTUAL.test(a)) - Number(VIRTUAL.test(b)))
    .flatMap(([, all = []]) => all)
    .filter((one) => one.family === "IPv4" && !one.internal && !one.address.startsWith("169.254."))
    .map((one) => one.address);
}

function hintFor({ address, httpsPort }: Listening, reachable: boolean): string | undefined {
  const secure = httpsPort !== undefined;
  if (isLoopback(address)) {
    const flags = `--host 0.0.0.0${secure ? "" : " --https"}`;
    return `Only this machine can reach the server. For a phone on the same network, start it with ${flags}.`;
  }
  if (!reachable) return "This machine is on no network. Join the one that the phone is on.";
  if (secure) return undefined;
  return "Phones give their position only to HTTPS pages. Start the server with --https, or with --tls-cert and --tls-key.";
}

export function phoneAccess(listening: Listening, interfaces = networkInterfaces()): Omit<PhoneAccess, "qrSvg"> {
  const { address, port, httpsPort, names = [] } = listening;
  const addresses = outwardAddresses(address, interfaces);
  const hosts = addresses.length > 0 ? [...names.filter((name) => name !== "localhost"), ...addresses] : [];
  const scheme = httpsPort === undefined ? "http" : "https";
  const urls = hosts.map((host) => `${scheme}://${isIPv6(host) ? `[${host}]` : host}:${httpsPort ?? port}/drive`);
  return { urls, hint: hintFor(listening, urls.length > 0) };
}

/** For the terminal. Empty where no phone could reach the server. */
export function invitation({ urls, hint }: PhoneAccess): string[] {
  if (urls.length === 0) return [];
  return [
    `On a phone, open ${urls.join(" or ")}`,
    renderUnicodeCompact(urls[0], { border: 2 }),
    "It asks for a driver's key. The page's Keys panel makes one, with a QR code that signs the phone in.",
    ...(hint ? [hint] : []),
  ];
}
