import type { IncomingMessage } from "node:http";
import { isIPv4, isIPv6 } from "node:net";

/** One household has a whole /64 of IPv6 addresses. */
function networkOf(address: string): string {
  const canonical = new URL(`http://[${address.replace(/%.*/, "")}]`).hostname.slice(1, -1);
  const [head, tail = []] = canonical.split("::").map((part) => part.split(":").filter(Boolean));
  return [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail].slice(0, 4).join(":");
}

/** Where a request comes from. Only the last of `X-Forwarded-For` is our proxy's word; the rest is the client's. */
export function addressOf({ headers, socket }: IncomingMessage, behindProxy: boolean): string {
  const forwarded = behindProxy ? String(headers["x-forwarded-for"]).split(",").at(-1) : undefined;
  for (const given of [forwarded, socket.remoteAddress]) {
    // Some proxies add the port.
    const [, v4, v6] =
      /^\s*(?:(?:::ffff:)?([\d.]+)(?::\d+)?|\[?([^\]\s]+)(?:\](?::\d+)?)?)\s*$/.exec(given ?? "") ?? [];
    if (isIPv4(v4)) return v4;
    if (isIPv6(v6)) return networkOf(v6);
  }
  return "unknown";
}
