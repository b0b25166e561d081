/** Requests as the Standard Webhooks specification has them, with its symmetric signature. */
import { createHmac } from "node:crypto";
import { version } from "../package-root.ts";
import { SECRET_PREFIX } from "../protocol/sinks.ts";
import { objectionTo } from "./allowed-hosts.ts";
import { Rebuff, type Message, type Outlet } from "./outlet.ts";

interface Webhook {
  query: string;
  url: string;
  secret: string;
  allowed: readonly string[];
  timeoutMs: number;
}

const LONGEST_RETRY_AFTER_MS = 3_600_000;

function signatureOf(secret: string, signed: string): string {
  const key = secret.startsWith(SECRET_PREFIX) ? Buffer.from(secret.slice(SECRET_PREFIX.length), "base64") : secret;
  return `v1,${createHmac("sha256", key).update(signed).digest("base64")}`;
}

function rebuffOf({ status, headers }: Response): Rebuff {
  if (status === 410) return new Rebuff("the receiver answered 410, and so wants no more", Infinity);
  const asked = headers.get("retry-after") ?? "";
  const waitMs = /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now() || 0;
  const remark = status >= 300 && status < 400 ? "; redirects are not followed" : "";
  return new Rebuff(`the receiver answered ${status}${remark}`, Math.min(waitMs, LONGEST_RETRY_AFTER_MS));
}

export function webhookOutlet({ query, url, secret, allowed, timeoutMs }: Webhook): Outlet {
  async function send({ id, createdAt, ...data }: Message, signal: AbortSignal): Promise<void> {
    const objection = objectionTo(url, allowed);
    if (objection) throw new Rebuff(objection, Infinity);
    const type = data.stopped ? "query.stopped" : "query.events";
    const body = JSON.stringify({ type, timestamp: createdAt, data: { query, ...data } });
    // The machine's time, even under a manual clock: a receiver compares it with its own.
    const timestamp = String(Math.floor(Date.now() / 1000));
    const headers = {
      "content-type": "application/json",
      "user-agent": `Forelane/${version}`,
      "webhook-id": id,
      "webhook-timestamp": timestamp,
      "webhook-signature": signatureOf(secret, `${id}.${timestamp}.${body}`),
    };
    const attempt = new AbortController();
    const giveUp = () => attempt.abort();
    const timer = setTimeout(giveUp, timeoutMs);
    signal.addEventListener("abort", giveUp);
    let response: Response;
    try {
      response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal: attempt.signal });
      // The status says all, and the body may have no end.
      await response.body?.cancel().catch(() => {});
    } catch (error) {
      if (attempt.signal.aborted) throw new Rebuff(`the receiver did not answer in ${timeoutMs / 1000} s`, 0);
      const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      throw new Rebuff(`the receiver could not be reached (${code ?? message.replaceAll(url, "it")})`, 0);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    }
    if (!response.ok) throw rebuffOf(response);
  }
  return { mostEvents: 200, quietMs: 600_000, knowsRepeats: true, send };
}
