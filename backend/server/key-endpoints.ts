import { Key, KeyRequest, Keys, NARROW_ROLES, NewKey, Session, SignIn } from "../protocol/keys.ts";
import { Problem } from "../protocol/problem.ts";
import { writeTime } from "../protocol/values.ts";
import { NOBODY, type Caller } from "./access/caller.ts";
import { SESSION_COOKIE, sessionIn } from "./access/gate.ts";
import { SESSION_MS, type Keyring, type SavedKey } from "./access/keyring.ts";
import { Created, endpoint, type Call, type Endpoint } from "./endpoint.ts";

function keyOf({ id, name, role, fleet, createdAt, revokedAt }: SavedKey): Key {
  return {
    id,
    name,
    role,
    fleet,
    createdAt: writeTime(createdAt),
    revokedAt: revokedAt === undefined ? undefined : writeTime(revokedAt),
  };
}

/** A narrow key may be public, and with one in the path any site's page may call. So it has no part in sessions. */
function refuseNarrow({ role }: Caller): void {
  if ((NARROW_ROLES as readonly string[]).includes(role))
    throw new Problem("invalid-request", `key: one of the role ${role} is for a URL, and signs nobody in or out`);
}

const sessionOfCall = ({ header }: Call<unknown, unknown>) => sessionIn({ cookie: header("cookie") }) ?? "";

function sessionOf({ role, key, vehicle, local, leastCount }: Caller): Session {
  const { id: keyId, name, fleet } = (role !== "trip" && key) || {};
  return {
    role: role === "nobody" ? null : role,
    name: vehicle ?? name,
    fleet,
    vehicle,
    keyId,
    leastCount,
    local: local ?? false,
  };
}

function setCookie({ origin, setHeader }: Call<unknown, unknown>, value: string, ms: number): void {
  const secure = origin.startsWith("https:") ? "; Secure" : "";
  setHeader(
    "set-cookie",
    `${SESSION_COOKIE}=${value}; Path=/; Max-Age=${ms / 1000}; HttpOnly; SameSite=Strict${secure}`,
  );
}

export function keyEndpoints(keyring: Keyring): Endpoint[] {
  const [keys, session] = ["/v1/keys", "/v1/session"];
  return [
    endpoint(
      { method: "post", path: keys, summary: "Make a key", body: KeyRequest, answer: NewKey, creates: true },
      async ({ body }) => {
        const { saved, key } = await keyring.create(body);
        return new Created(`${keys}/${saved.id}`, { ...keyOf(saved), key });
      },
    ),
    endpoint({ method: "get", path: keys, summary: "List the keys, revoked ones too", answer: Keys }, () => ({
      keys: keyring.list().map(keyOf),
    })),
    endpoint({ method: "delete", path: `${keys}/:id`, summary: "Revoke a key", answer: Key }, ({ id }) =>
      keyring.revoke(id).then(keyOf),
    ),
    endpoint({ method: "get", path: session, summary: "Who the caller is", answer: Session }, async (call) => {
      const { caller } = call;
      // A driver has the key from a link that was shown once, so a phone that is in use stays signed in.
      const isProlonged = caller.owner !== undefined && (await keyring.prolong(caller).catch(() => false));
      if (isProlonged) setCookie(call, sessionOfCall(call), SESSION_MS);
      return sessionOf(caller);
    }),
    endpoint(
      { method: "post", path: session, summary: "Sign a browser in with a key", body: SignIn, answer: Session },
      async (call) => {
        const holder = keyring.holderOf(call.body.key);
        if (!holder?.key || holder.trip || holder.role === "phone")
          throw new Problem("unauthorized", "key: is not one of this server's, or has been revoked");
        [call.caller, holder].forEach(refuseNarrow);
        const [secret] = await Promise.all([keyring.signIn(holder.key.id), keyring.signOut(sessionOfCall(call))]);
        setCookie(call, secret, SESSION_MS);
        return sessionOf(holder);
      },
    ),
    endpoint({ method: "delete", path: session, summary: "Sign a browser out", answer: Session }, async (call) => {
      refuseNarrow(call.caller);
      await keyring.signOut(sessionOfCall(call));
      setCookie(call, "", 0);
      return sessionOf(NOBODY);
    }),
  ];
}
