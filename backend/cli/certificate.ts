import { createPrivateKey, X509Certificate } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { isIP } from "node:net";
import { join } from "node:path";
import { UsageError } from "./flags.ts";

const DAY_MS = 86_400_000;
/** Apple's devices refuse a certificate that lasts over 825 days, even one that the user has chosen to trust. */
const LIFE_DAYS = 800;
const RENEWAL_DAYS = 30;

/** Both as PEM. */
export interface Credentials {
  cert: string;
  key: string;
}

/** PEM is ASCII, so all else is an editor's: a byte order mark, the zeros of UTF-16, another system's line ends. */
function pemOf(bytes: Buffer): string {
  const text = bytes.toString("latin1").replace(/[^ -~\r\n]/g, "");
  return `${text.trim().replace(/ *[\r\n]\s*/g, "\n")}\n`;
}

async function readPem<Parsed>(flag: string, file: string, what: string, parse: (pem: string) => Parsed) {
  const bytes = await readFile(file).catch(({ code, message }: NodeJS.ErrnoException) => {
    throw new UsageError(`${flag} ${file} ${code === "ENOENT" ? "does not exist" : `cannot be read (${message})`}.`);
  });
  const pem = pemOf(bytes);
  try {
    return { pem, parsed: parse(pem) };
  } catch {
    throw new UsageError(`${flag} ${file} holds no ${what} in PEM form.`);
  }
}

/** The user's own certificate, which may be followed by its chain. */
export async function readCredentials(certFile: string, keyFile: string): Promise<Credentials> {
  const cert = await readPem("--tls-cert", certFile, "certificate", (pem) => new X509Certificate(pem));
  // With no passphrase at all, OpenSSL would ask for one at the terminal.
  const key = await readPem("--tls-key", keyFile, "private key without a passphrase", (pem) =>
    createPrivateKey({ key: pem, passphrase: "" }),
  );
  if (!cert.parsed.checkPrivateKey(key.parsed)) {
    throw new UsageError(`--tls-key ${keyFile} is not the key of the first certificate in ${certFile}.`);
  }
  return { cert: cert.pem, key: key.pem };
}

/** The host names that a certificate is for, without wildcards. */
export function namesIn({ cert }: Credentials): string[] {
  const names = new X509Certificate(cert).subjectAltName?.split(", ") ?? [];
  return names.flatMap((entry) => /^DNS:([\w.-]+)$/.exec(entry)?.[1] ?? []);
}

function stillServes({ cert }: Credentials, hosts: readonly string[], now: number): boolean {
  const certificate = new X509Certificate(cert);
  const covers = (host: string) => (isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host));
  return Date.parse(certificate.validTo) > now + RENEWAL_DAYS * DAY_MS && hosts.every(covers);
}

/** The kept certificate, since a phone asks again about each new one, unless it lacks a host or is about to expire. */
export async function selfSigned(folder: string, hosts: readonly string[], now = Date.now()): Promise<Credentials> {
  const [certFile, keyFile] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const kept = await readCredentials(certFile, keyFile).catch(() => undefined);
  if (kept && stillServes(kept, hosts, now)) return kept;

  // Loaded only here, since it takes a while and most starts do not need it.
  const { generate } = await import("selfsigned");
  const altNames = hosts.map((host) =>
    isIP(host) ? { type: 7 as const, ip: host } : { type: 2 as const, value: host },
  );
  const made = await generate([{ name: "commonName", value: "Forelane" }], {
    keyType: "ec",
    algorithm: "sha256",
    // A day early, for a phone whose clock is behind.
    notBeforeDate: new Date(now - DAY_MS),
    notAfterDate: new Date(now + LIFE_DAYS * DAY_MS),
    extensions: [
      { name: "basicConstraints", cA: false, critical: true },
      { name: "keyUsage", digitalSignature: true, critical: true },
      { name: "extKeyUsage", serverAuth: true },
      { name: "subjectAltName", altNames },
    ],
  });
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(`${keyFile}.new`, made.private, { mode: 0o600 });
  await rename(`${keyFile}.new`, keyFile);
  await writeFile(certFile, made.cert);
  return readCredentials(certFile, keyFile);
}
