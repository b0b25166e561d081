import type { IncomingHttpHeaders } from "node:http";
import { NARROW_ROLES } from "../../protocol/keys.ts";
import { Problem } from "../../protocol/problem.ts";
import { LOCAL, NOBODY, type Caller } from "./caller.ts";
import type { Keyring } from "./keyring.ts";

export const SESSION_COOKIE = "forelane_session";

const LOOPBACK_HOST = /^(localhost|[\w.-]+\.localhost|127(\.\d{1,3}){3}|\[::1\])$/;
const PROXY_HEADERS = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via"];

export interface GateSettings {
  /** Without it no key is valid. */
  keyring?: Keyring;
  /** Whether even a caller on this machine needs a key. */
  keysRequired?: boolean;
  /** Whether `X-Forwarded-Host` is believed. */
  behindProxy?: boolean;
  /** The other sites whose pages may call. */
  origins?: readonly string[];
}

/** What a request or a socket's handshake shows. */
export interface Arrival {
  headers: IncomingHttpHeaders;
  /** A key from the URL's path, and one from a socket's `auth`. */
  pathKey?: string;
  key?: string;
}

const urlOf = (url: string | undefined) => (url && URL.canParse(url) ? new URL(url) : undefined);

export function sessionIn({ cookie = "" }: IncomingHttpHeaders): string | undefined {
  return new RegExp(`(?:^|;\\s*)${SESSION_COOKIE}=([\\w-]+)`).exec(cookie)?.[1];
}

/** Says who a caller is, and keeps other sites' pages out. What each caller may do is in `rules.ts`. */
export class Gate {
  readonly keyring?: Keyring;
  readonly #settings: GateSettings;
  readonly #origins: ReadonlySet<string>;

  constructor(settings: GateSettings = {}) {
    this.keyring = settings.keyring;
    this.#settings = settings;
    this.#origins = new Set(settings.origins);
  }

  /** Whether the administrator has named this site. */
  admits(origin: string | undefined): boolean {
    return origin !== undefined && this.#origins.has(origin);
  }

  /**
   * Refuses what another site's page has made a browser send, since the browser adds a cookie, or the trust of being on
   * this machine. An image or a form has no `Origin`, and is known by its other headers.
   */
  checkSite({
    origin,
    referer,
    host,
    "sec-fetch-site": site,
    "x-forwarded-host": forwarded,
  }: IncomingHttpHeaders): void {
    const from = origin ?? urlOf(referer)?.origin;
    const ownHosts = [host, this.#settings.behindProxy ? forwarded?.toString().split(",")[0].trim() : undefined];
    const own =
      site === undefined
        ? from === undefined || ownHosts.some((own) => own && own === urlOf(from)?.host)
        : site === "same-origin" || site === "none";
    if (own || this.admits(from)) return;
    const name = urlOf(from)?.origin;
    throw new Problem(
      "foreign-origin",
      `origin: a page of ${name ?? "another site"} may not call this server; start it with --allow-origin ${name ?? "SITE"}`,
    );
  }

  /** @throws Problem for a key that is not valid, and for a name that a page may have bound to this machine. */
  identify({ headers, pathKey, key = bearerIn(headers) }: Arrival): Caller {
    if (pathKey !== undefined) {
      const caller = this.#holderOf(pathKey);
      if ((NARROW_ROLES as readonly string[]).includes(caller.role)) return caller;
      throw new Problem(
        "forbidden",
        `path: only a key of the role ${NARROW_ROLES.join(", ")} may stand in a URL; send this one in Authorization`,
      );
    }
    if (key !== undefined) return this.#holderOf(key);
    const session = sessionIn(headers);
    const signedIn = session && this.keyring?.holderOfSession(session);
    if (signedIn) return signedIn;
    if (this.#settings.keysRequired || PROXY_HEADERS.some((name) => name in headers)) return NOBODY;

    const name = headers.host === undefined ? "localhost" : (urlOf(`http://${headers.host}`)?.hostname ?? "");
    if (LOOPBACK_HOST.test(name) || [...this.#origins].some((origin) => new URL(origin).hostname === name))
      return LOCAL;
    const advice = `start it with --allow-origin http://${headers.host?.slice(0, 100)}, or with --behind-proxy`;
    throw new Problem("foreign-origin", `host: without a key this server answers only to localhost; ${advice}`);
  }

  #holderOf(secret: string): Caller {
    const caller = this.keyring?.holderOf(secret);
    if (!caller) throw new Problem("unauthorized", "key: is not one of this server's, or has been revoked");
    return caller;
  }
}

/** Other schemes are a proxy's own business. */
function bearerIn({ authorization = "" }: IncomingHttpHeaders): string | undefined {
  return /^bearer +(.*)$/i.exec(authorization)?.[1].trim();
}
