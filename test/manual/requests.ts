/** The manual's HTTP requests: `curl` commands, and bodies in JSON. */
import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { findProgram } from "../support/programs.ts";
import { isOwn, isReadersFile, onlyChecked, onOwnServer } from "./verdicts.ts";

export const curlProgram = findProgram("curl");

/** How long a request, or a page, may take before it counts as hung. */
export const PATIENCE_MS = process.env.MANUAL === "all" ? 900_000 : 120_000;

const text = (short) => ({ type: "string", multiple: true, ...(short && { short }) });
const toggle = (short) => ({ type: "boolean", short });
/** Any other flag is a fault, since it might send the request elsewhere. */
const CURL_FLAGS = {
  ...{ request: text("X"), header: text("H"), data: text("d"), form: text("F"), json: text(), "data-binary": text() },
  ...{ output: text("o"), silent: toggle("s"), "remote-name": toggle("O"), "remote-header-name": toggle("J") },
};

/** The path may have placeholders, and a key before it. */
export function operationAt(method, path, { api }) {
  const bare = path.replace(/^\/k\/[^/]+/, "");
  const fits = (template) => new RegExp(`^${template.replace(/\{\w+\}/g, "[^/]+")}$`).test(bare);
  const templates = [bare, ...Object.keys(api.paths).filter(fits)];
  const operation = templates.map((template) => api.paths[template]?.[method.toLowerCase()]).find(Boolean);
  if (!operation) throw new Error(`there is no route ${method} ${path}`);
  return operation;
}

export function checkRoute(method, address, setting) {
  const [path, search] = address.split("?");
  const known = (operationAt(method, path, setting).parameters ?? []).map(({ name }) => name);
  const unknown = [...new URLSearchParams(search).keys()].find((name) => /^\w+$/.test(name) && !known.includes(name));
  if (unknown) throw new Error(`${method} ${path} has no parameter ${unknown}`);
}

/** A row that is left out is a fault in an example, though the answer is a 200. */
export function checkAnswer(status, answer) {
  if (status >= 300 || /"rejected":[1-9]|"refused":\[\{|"error":\{/.test(answer))
    throw new Error(`it was answered ${status}: ${answer.slice(0, 400)}`);
}

export async function send(method, path, body, { server }) {
  const response = await fetch(server.url + path, { method, body });
  return [response.status, await response.text()];
}

/**
 * Routing a whole matrix or a crowd takes longer than all the other examples together. Such a request is sent with one
 * field too many, which must be all that the server finds wrong with it. `MANUAL=all` runs them.
 */
export async function ifCostly(method, path, body, setting) {
  if (process.env.MANUAL === "all" || !/^\/v1\/(clock|what-if|crowds)/.test(path) || !body) return undefined;
  const hasCrowd = path === "/v1/crowds" || body.includes('"crowds"');
  if (!hasCrowd && !(await setting.server.get("/v1/demand")).body.matrix) return undefined;
  const [, answer] = await send(method, path, JSON.stringify({ ...JSON.parse(body), extra: 1 }), setting);
  if (JSON.parse(answer).detail !== "extra: unknown field") throw new Error(`it was answered ${answer}`);
  return onlyChecked("it routes a whole matrix or a crowd");
}

export async function curl(given, { input }, setting) {
  const args = given.map((word) => onOwnServer(word, setting));
  const { values, positionals } = parseArgs({ args, options: CURL_FLAGS, allowPositionals: true });
  if (positionals.length !== 1) throw new Error("it must have one address");
  const [address] = positionals;
  const bodies = ["data", "json", "data-binary", "form"].flatMap((name) => values[name] ?? []);
  const method = values.request?.[0] ?? (bodies.length > 0 ? "POST" : "GET");
  checkRoute(method, address.replace(/^(\w+:\/\/)?[^/]*/, ""), setting);

  if (!isOwn(address, setting)) return onlyChecked("it names another host");
  if (/…|[/=][A-Z]{2,}(_[A-Z]+)*(?=[/?&]|$)/.test(address)) return onlyChecked("it has a placeholder");
  if (/[?&](dataset|crowd)=/.test(address)) return onlyChecked("it needs a data set or a crowd of the reader's");
  const files = bodies.flatMap((body) => /^(?:\w+=)?@(?!-$)(.*)/.exec(body)?.[1] ?? []);
  if (files.some((file) => isReadersFile(file, setting))) return onlyChecked("it needs a file of the reader's");

  const verdict = await ifCostly(method, new URL(address).pathname, bodies[0], setting);
  if (verdict) return verdict;

  const options = { cwd: setting.folder, env: {}, input, encoding: "utf8", maxBuffer: 1e8, timeout: PATIENCE_MS };
  const printed = execFileSync(curlProgram, ["-q", "-sS", "--write-out", "%{http_code}", ...args], options);
  const [status, output] = [Number(printed.slice(-3)), printed.slice(0, -3)];
  if (address.endsWith("/v1/clock") && output.includes("in-the-past") && setting.movedByOthers)
    return onlyChecked("another page has moved the shared clock past that time");
  checkAnswer(status, output);
  return { output };
}
