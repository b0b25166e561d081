import { Key, KeyRequest, Keys, NewKey, Session, SignIn } from "../protocol/keys.ts";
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

function sessionOf({ role, key, local }: Caller): Session {
  const { name, fleet } = (role !== "trip" && key) || {};
  return { role: role === "nobody" ? null : role, name, fleet, local: local ?? false };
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
    endpoint({ method: "get", path: session, summary: "Who the caller is", answer: Session }, ({ caller }) =>
      sessionOf(caller),
    ),
    endpoint(
      { method: "post", path: session, summary: "Sign a browser in with a key", body: SignIn, answer: Session },
      async (call) => {
        const holder = keyring.holderOf(call.body.key);
        if (!holder?.key || holder.trip)
          throw new Problem("unauthorized", "key: is not one of this server's, or has been revoked");
        setCookie(call, await keyring.signIn(holder.key.id), SESSION_MS);
        return sessionOf(holder);
      },
    ),
    endpoint({ method: "delete", path: session, summary: "Sign a browser out", answer: Session }, async (call) => {
      await keyring.signOut(sessionIn({ cookie: call.header("cookie") }) ?? "");
      setCookie(call, "", 0);
      return sessionOf(NOBODY);
    }),
  ];
}
