import { Problem } from "../protocol/problem.ts";
import { readTextFile } from "./text-file.ts";

export { MOST_FILE_MB } from "./text-file.ts";

/** The JSON in a user's file, which may be gzipped. `name` is what errors call it. */
export async function readJsonFile(bytes: Uint8Array, name: string): Promise<unknown> {
  const refusal = (cause: string) => new Problem("invalid-request", `${name}: ${cause}`);
  const text = (await readTextFile(bytes, name)).trim();
  if (text.startsWith("<")) throw refusal("is HTML or XML, not JSON; did its download fail?");
  try {
    return JSON.parse(text);
  } catch (error) {
    const hint = /^[@/~.\w-][^\n{]*\.\w+$/.test(text) ? "; to send a file, use curl --data-binary @FILE" : "";
    throw refusal(`is not valid JSON (${(error as Error).message})${hint}`);
  }
}
