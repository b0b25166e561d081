/** What the commands that talk to a running server share. */
import type { Option } from "commander";
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { ProblemDetails } from "../protocol/problem.ts";
import { flag, UsageError, userPath } from "./flags.ts";

const ServerUrl = z.url({ protocol: /^https?$/, error: "must be an address such as http://127.0.0.1:8080" });

const CAUSES: Record<string, string | undefined> = {
  ENOENT: "does not exist",
  EISDIR: "is a folder",
  EACCES: "cannot be read: permission denied",
};

export const urlFlag = (): Option =>
  flag("--url <url>", "the server's address", ServerUrl).default("http://127.0.0.1:8080");

export const unreadable = (file: string, noun: string, { code = "", message }: NodeJS.ErrnoException) =>
  new UsageError(`The ${noun} ${file} ${CAUSES[code] ?? `cannot be read: ${message}`}.`);

/** The key of the command that is running. */
let key: string | undefined;

const KeyText = z
  .string()
  .trim()
  .regex(/^[\w.-]*$/, "must be a key as the server gave it");

/** `reach` sends what this is given. */
export const keyFlag = (): Option =>
  flag(
    "--key <key>",
    "needed unless the server is on this machine; its variable keeps it out of `ps`",
    KeyText.transform((given) => (key = given)),
  );

/** `noun` is what messages call the file. */
export async function bytesOf(file: string, noun: string) {
  if (file === "-") return buffer(process.stdin);
  if (/^https?:/.test(file))
    throw new UsageError(`The ${noun} must be a file. Download it, or pipe it in and name it -.`);
  return readFile(userPath(file)).catch((error: NodeJS.ErrnoException) => {
    throw unreadable(file, noun, error);
  });
}

export function reach(url: string, path: string, request: RequestInit): Promise<Response> {
  const headers = new Headers(request.headers);
  if (key) headers.set("authorization", `Bearer ${key}`);
  return fetch(url.replace(/\/+$/, "") + path, { ...request, headers }).catch((error: Error) => {
    const cause = error.cause instanceof Error ? error.cause.message : error.message;
    throw new UsageError(`No server answers at ${url} (${cause}). Start one, or give its address with --url.`);
  });
}

/** Says why an answer is not the one that was wanted. `failure` begins the sentence. */
export function refusalOf(
  url: string,
  { status }: Pick<Response, "status">,
  answer: unknown,
  failure: string,
): UsageError {
  const problem = ProblemDetails.safeParse(answer).data;
  if (!problem) return new UsageError(`${url} answered ${status}, but not as Forelane does. Check --url.`);
  if (problem.code === "unauthorized" && !key)
    return new UsageError(`${failure}: the server needs a key. Give it in FORELANE_KEY, or with --key.`);
  return new UsageError(`${failure}: ${problem.detail.replace(/^body:/, "it")}.`);
}

/** The server's answer. If that is a refusal, `failure` begins the sentence that says why. */
export async function ask<Answer>(
  url: string,
  path: string,
  request: RequestInit,
  schema: z.ZodType<Answer>,
  failure: string,
): Promise<Answer> {
  const response = await reach(url, path, request);
  const answer: unknown = await response.json().catch(() => undefined);
  const result = schema.safeParse(answer).data;
  if (result) return result;
  throw refusalOf(url, response, answer, failure);
}
