import type { Operation } from "./document.ts";

const MOST_SHOWN = 200_000;

export interface Answer {
  status: string;
  ok: boolean;
  text: string;
}

/** Always a path of this origin, whatever is typed. */
export function pathOf({ path, parameters = [] }: Operation, values: Record<string, string>): string {
  const escaped = (text: string) => encodeURIComponent(text).replaceAll("%2C", ",").replaceAll("%3B", ";");
  const given = parameters.filter((parameter) => parameter.in === "query" && values[parameter.name]);
  const search = given.map(({ name }) => `${name}=${escaped(values[name])}`).join("&");
  return path.replace(/\{(\w+)\}/g, (_, name: string) => escaped(values[name])) + (search && `?${search}`);
}

/** It names the key's variable, so that the key itself is not on the screen. */
export function curlOf(method: string, path: string, hasKey: boolean, body?: string | File): string {
  const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
  const data = typeof body === "string" ? body.replace(/\n\s*/g, " ") : body && `@${body.name}`;
  const words = [
    method !== "GET" && `-X ${method}`,
    quoted(location.origin + path),
    hasKey && `-H "Authorization: Bearer $FORELANE_KEY"`,
    data && `--data-binary ${quoted(data)}`,
  ];
  return ["curl", ...words].filter(Boolean).join(" ");
}

/** Shows an answer as it comes, since a feed of events has no end and an export may be huge. */
export async function exchange(path: string, request: RequestInit, show: (answer: Answer) => void): Promise<void> {
  const response = await fetch(path, request);
  const type = response.headers.get("content-type") ?? "";
  const tell = (text: string) => show({ ok: response.ok, status: `${response.status} ${response.statusText}`, text });
  if (!response.body) return tell("");
  if (!/json|^text\//.test(type)) return tell(`${(await response.blob()).size} bytes of ${type}`);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    text += part.value;
    if (text.length > MOST_SHOWN) {
      await reader.cancel();
      return tell(`${text.slice(0, MOST_SHOWN)}\n… The rest is left out.`);
    }
    if (type.startsWith("text/")) tell(text);
  }
  const isJson = /[/+]json/.test(type) && text !== "";
  // A position stays on one line, or a route would fill a thousand.
  tell(isJson ? written(JSON.parse(text)) : text);
}

export const written = (value: unknown) =>
  JSON.stringify(value, null, 2).replace(/\[\n\s*(-?[\d.]+),\n\s*(-?[\d.]+)\n\s*\]/g, "[$1, $2]");
