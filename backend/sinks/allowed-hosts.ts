import { z } from "zod";

const HOST_AND_PORT = /^(\[[\da-f:.]+\]|[^\s:/\\@?#*[\]]+)(?::(\d{1,5}))?$/i;
const usualPort = ({ protocol }: URL) => (protocol === "https:" ? "443" : "80");

/** `HOST[:PORT]`, or several with commas between, spelled as a URL's parser spells them. */
export const AllowedHosts = z.string().transform((text, context) =>
  text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((given) => {
      const [, host, port] = HOST_AND_PORT.exec(given) ?? [];
      if (host && URL.canParse(`http://${given}`))
        return new URL(`http://${host}`).hostname + (port ? `:${+port}` : "");
      context.addIssue("must be a host with or without a port, such as hooks.example.org or 127.0.0.1:9000");
      return z.NEVER;
    }),
);

/** Why nothing may be sent to an address, if so. A host without a port is allowed at its scheme's usual port. */
export function objectionTo(address: string, allowed: readonly string[]): string | undefined {
  const url = new URL(address);
  if (allowed.includes(url.host) || allowed.includes(`${url.hostname}:${url.port || usualPort(url)}`)) return undefined;
  return `webhooks to ${url.host} are not allowed; the server must be started with --allow-webhook ${url.host}`;
}
