import { UsageError } from "./flags.ts";
import { reach, refusalOf } from "./import-client.ts";

export const FAILURE = "Nothing was exported";

const flagOf = (field: string) => `--${field.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;

/** An answer's bytes as they come. It throws if the server refuses, or if the answer breaks off. */
export async function* download(url: string, path: string): AsyncIterable<Uint8Array> {
  const response = await reach(url, path, {});
  if (!response.ok || !response.body || response.headers.get("content-type")?.includes("html")) {
    const { message } = refusalOf(url, response, await response.json().catch(() => undefined), FAILURE);
    throw new UsageError(message.replace(/(?<=exported: |; )\w+(?=: )/g, flagOf));
  }
  try {
    yield* response.body as AsyncIterable<Uint8Array>;
  } catch (error) {
    // What a writer fails with is thrown in here too, and has a system call.
    if ((error as NodeJS.ErrnoException).syscall) throw error;
    throw new UsageError("The export broke off before its end: the server stopped or failed, and its log may say why.");
  }
}
