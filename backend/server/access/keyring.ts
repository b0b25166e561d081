import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { EventEmitter } from "node:events";
import type { KeyRequest } from "../../protocol/keys.ts";
import { Problem } from "../../protocol/problem.ts";
import { PAIRING_PREFIX } from "../../protocol/vehicles.ts";
import type { Notebook, Shelf } from "../../traffic/notebook.ts";
import { DEFAULT_LEAST_COUNT } from "../../traffic/suppression.ts";
import { Turns } from "../../traffic/turns.ts";
import { ownerOfFleet } from "../../trips/owner.ts";
import { DAY_MS, type Trip } from "../../trips/trip.ts";
import { LOCAL, type Caller } from "./caller.ts";
import { Pairings, type SavedPairing } from "./pairings.ts";
import { digestOf, random } from "./secrets.ts";

export const SESSION_MS = 30 * DAY_MS;
const MOST_SESSIONS = 100;

/** A stored format. Keys and sessions are 256 random bits, so a plain hash of them cannot be guessed back. */
export interface SavedKey extends KeyRequest {
  id: string;
  digest: string;
  /** Signs the tokens of the trips that are booked with the key. */
  tokenSecret: string;
  createdAt: number;
  revokedAt?: number;
}

interface SavedSession {
  digest: string;
  keyId: string;
  expiresAt: number;
}

const signatureOf = ({ tokenSecret }: SavedKey, claim: string) =>
  createHmac("sha256", tokenSecret).update(claim).digest().subarray(0, 18);

function callerOf({ id, name, role, fleet }: SavedKey, leastCount?: number): Caller {
  const owner = ownerOfFleet(fleet) ?? (role === "driver" ? `key:${id}` : undefined);
  return { role, key: { id, name, fleet }, owner, ...((role === "viewer" || role === "tiles") && { leastCount }) };
}

/**
 * The keys, and the sessions, pairings and trip tokens that stem from them. Its times are the wall clock's, whatever the traffic's
 * clock is. It emits `revoked` with a key's or a pairing's id, and with the hash of a session that has ended.
 */
export class Keyring extends EventEmitter<{ revoked: [id: string] }> {
  /** Lets the server's own simulated drivers in. It lasts as long as the process. */
  readonly ownKey = random("flk_");
  readonly pairings: Pairings;
  readonly #keys: Shelf<SavedKey>;
  readonly #sessions: Shelf<SavedSession>;
  readonly #now: () => number;
  readonly #leastCount: number;
  /** Or a session whose end is not committed yet could be prolonged, and so come back. */
  readonly #turns = new Turns();
  readonly #byDigest = new Map<string, SavedKey>();
  readonly #ownDigest = digestOf(this.ownKey);

  private constructor(
    keys: Shelf<SavedKey>,
    sessions: Shelf<SavedSession>,
    pairings: Shelf<SavedPairing>,
    now: () => number,
    leastCount: number,
  ) {
    super();
    this.#leastCount = leastCount;
    this.setMaxListeners(0);
    this.#keys = keys;
    this.#sessions = sessions;
    this.#now = now;
    this.pairings = new Pairings(pairings, (id) => this.#valid(id) !== undefined);
    this.pairings.on("revoked", (id) => this.emit("revoked", id));
    for (const key of keys.list()) this.#byDigest.set(key.digest, key);
    keys.on("change", (key) => {
      if (key) this.#byDigest.set(key.digest, key);
      if (key?.revokedAt === undefined) return;
      this.emit("revoked", key.id);
      this.pairings.endWith(key.id);
    });
    sessions.on("change", (session, before) => {
      if (before && !session) this.emit("revoked", before.digest);
    });
  }

  /** `leastCount` is for the holders of viewers' and tiles' keys. */
  static async open(notebook: Notebook, now: () => number, leastCount = DEFAULT_LEAST_COUNT): Promise<Keyring> {
    return new Keyring(
      await notebook.shelf("key"),
      await notebook.shelf("session"),
      await notebook.shelf(Pairings.TOPIC),
      now,
      leastCount,
    );
  }

  list(): SavedKey[] {
    return this.#keys.list();
  }

  async create({
    name,
    role,
    fleet = role === "fleet" ? name : undefined,
  }: KeyRequest): Promise<{ saved: SavedKey; key: string }> {
    const key = random("flk_");
    const id = randomBytes(6).toString("hex");
    const saved = { id, name, role, fleet, digest: digestOf(key), tokenSecret: random(""), createdAt: this.#now() };
    await this.#keys.put(id, saved);
    return { saved, key };
  }

  /** It stays listed, so that the audit log can still be read. Its sessions and its trips' tokens end with it. */
  async revoke(id: string): Promise<SavedKey> {
    const key = this.#keys.get(id);
    if (!key) throw new Problem("not-found", "id: there is no key with that id");
    const revoked = { revokedAt: this.#now(), ...key };
    await this.#keys.put(id, revoked);
    return revoked;
  }

  /** The holder of a key, of a trip's token or of a pairing's. */
  holderOf(secret: string): Caller | undefined {
    if (secret.startsWith("flt_")) return this.#holderOfToken(secret.slice(4));
    if (secret.startsWith(PAIRING_PREFIX)) return this.pairings.holderOf(secret);
    const digest = digestOf(secret);
    if (digest === this.#ownDigest) return LOCAL;
    const key = this.#valid(this.#byDigest.get(digest)?.id);
    return key && callerOf(key, this.#leastCount);
  }

  /** The same each time, so that a booking that is sent again gets it too. */
  tokenFor(caller: Caller, { id, declaration }: Trip): string | undefined {
    const key = this.#valid(caller.key?.id);
    if (!key) return undefined;
    const claim = Buffer.from(JSON.stringify([key.id, id, declaration])).toString("base64url");
    return `flt_${claim}.${signatureOf(key, claim).toString("base64url")}`;
  }

  /** Gives the secret for a cookie, which unlike the key expires. */
  async signIn(keyId: string): Promise<string> {
    const own = this.#sessions.list().filter((session) => session.keyId === keyId);
    const expired = this.#sessions.list().filter(({ expiresAt }) => expiresAt <= this.#now());
    const secret = random("fls_");
    const session = { digest: digestOf(secret), keyId, expiresAt: this.#now() + SESSION_MS };
    const ending = new Set([...expired, ...own.slice(0, 1 - MOST_SESSIONS)]);
    await Promise.all([
      this.#turns.take(() => Promise.all([...ending].map(({ digest }) => this.#sessions.delete(digest)))),
      this.#sessions.put(session.digest, session),
    ]);
    return secret;
  }

  async signOut(secret: string): Promise<void> {
    const digest = digestOf(secret);
    if (this.#sessions.get(digest)) await this.#turns.take(() => this.#sessions.delete(digest));
  }

  holderOfSession(secret: string): Caller | undefined {
    const session = this.#sessions.get(digestOf(secret));
    const key = session && session.expiresAt > this.#now() ? this.#valid(session.keyId) : undefined;
    return key && { ...callerOf(key, this.#leastCount), session: session?.digest };
  }

  /** Whether a caller who was let in a while ago would still be. */
  stillHolds({ key, session }: Caller): boolean {
    const hasExpired = session !== undefined && !((this.#sessions.get(session)?.expiresAt ?? 0) > this.#now());
    return !hasExpired && (!key || this.#valid(key.id) !== undefined);
  }

  /** Gives a session its whole time again. It writes at most once a day, and says whether it has. */
  prolong({ session: digest = "" }: Caller): Promise<boolean> {
    return this.#turns.take(() =>
      this.#sessions.update(digest, (session) => {
        const expiresAt = this.#now() + SESSION_MS;
        return session.expiresAt > expiresAt - DAY_MS ? undefined : { ...session, expiresAt };
      }),
    );
  }

  #valid(id = ""): SavedKey | undefined {
    const key = this.#keys.get(id);
    return key?.revokedAt === undefined ? key : undefined;
  }

  #holderOfToken(token: string): Caller | undefined {
    const [claim, signature = ""] = token.split(".");
    const text = Buffer.from(claim, "base64url").toString();
    const key = this.#valid(/^\["(\w+)"/.exec(text)?.[1]);
    const [given, expected] = [Buffer.from(signature, "base64url"), key && signatureOf(key, claim)];
    if (!key || given.length !== expected?.length || !timingSafeEqual(given, expected)) return undefined;
    const [, id, declaration] = JSON.parse(text) as string[];
    return { role: "trip", key: callerOf(key).key, trip: { id, declaration, bookedBy: key.role } };
  }
}
