/** The server's own log, with no position and no token in it, whatever an error quotes. */
import { pino, type DestinationStream, type Logger } from "pino";

const MOST_DEPTH = 5;
const MOST_LENGTH = 2000;

const SECRET = /\b(?:fl[a-z]|whsec)_[\w.+/=-]+/g;

/** In order. Errors quote what they were given, and a position may be given in any notation, so every quotation goes. */
const TELLING: [RegExp, string][] = [
  [/\b([a-z][a-z+]{1,15}:\/\/)(?:[^\s/]*@)?([^\s/?#"']*)\S*/gi, "$1$2"],
  [/(?<!\w)["'`“[{].*["'`”\]}]/gs, "[quoted]"],
  [/(?<!\w)["'`“[{](?!quoted\]).*/gs, "[quoted]"],
  [/=\(.*\)/gs, "=([quoted])"],
  [/\?\S+=\S*/g, "?[query]"],
  [SECRET, "[secret]"],
  [/\b(Bearer|Basic) \S+/g, "$1 [secret]"],
  [/[\w+=-]{20,}/g, "[secret]"],
  [/(?<![\d.])\d+(?:\.\d+|,\d{4,})(?!\.?\d)/g, "[number]"],
];

/** What the audit log and others name things by. A secret is taken out even of these. */
const NAMES = new Set(["id", "by", "keyId", "action", "query"]);
const NEVER = /^(position|start|destination|coordinates|lat|lon|token|key|secret|password|authorization|cookie|body)$/i;
/** The fields of an error that say what kind it is. PostgreSQL's `detail` and `where`, for two, quote whole rows. */
const OF_AN_ERROR = ["code", "errno", "syscall", "status", "severity", "table", "column", "constraint", "routine"];

export function discreet(text: string): string {
  return TELLING.reduce((rest, [pattern, stand]) => rest.replace(pattern, stand), text.slice(0, MOST_LENGTH));
}

function describeError(error: Error, depth: number): Record<string, unknown> {
  const { name, message, stack = "", cause } = error;
  const fields = error as unknown as Record<string, unknown>;
  // A stack begins with the message, which may itself have lines that look like frames.
  const frames = stack.replace(message, "").match(/^ {4}at .*(?::\d+:\d+\)?|<anonymous>\)?)$/gm) ?? [];
  const kinds = OF_AN_ERROR.filter((field) => /^(string|number)$/.test(typeof fields[field]));
  return {
    type: error.constructor.name || name,
    message: discreet(message),
    ...Object.fromEntries(kinds.map((field) => [field, String(fields[field]).replace(SECRET, "[secret]")])),
    stack: frames.map((frame) => frame.trim()).join("\n"),
    cause: describe(cause, depth + 1),
    errors: describe(fields.errors, depth + 1),
  };
}

function describe(value: unknown, depth: number): unknown {
  if (typeof value === "string") return discreet(value);
  // Counts, sizes and whole milliseconds are safe, and a field of the line itself is named by whoever logs it.
  if (typeof value === "number") return Number.isInteger(value) || depth <= 1 ? value : "[number]";
  if (typeof value !== "object" || value === null) return value;
  if (depth > MOST_DEPTH) return "[deep]";
  if (value instanceof Error) return describeError(value, depth);
  if (Array.isArray(value)) return value.slice(0, 10).map((item) => describe(item, depth + 1));
  const fieldOf = (name: string, field: unknown) => {
    if (NEVER.test(name)) return "[withheld]";
    const isName = depth === 0 && NAMES.has(name) && typeof field === "string";
    return isName ? field.replace(SECRET, "[secret]") : describe(field, depth + 1);
  };
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, fieldOf(name, field)]));
}

/** Every line goes through one filter, so that no caller has to know what its error may hold. */
export function discreetLog(destination: DestinationStream): Logger {
  return pino(
    {
      base: undefined,
      formatters: { log: (line) => describe(line, 0) as Record<string, unknown> },
      serializers: { err: (described: unknown) => described, msg: (text: unknown) => discreet(String(text)) },
    },
    destination,
  );
}

/** Node itself would print the error whole. Gives the function that undoes this. */
export function logCrashes(log: Logger): () => void {
  const crash = (err: unknown) => {
    log.fatal({ err }, "The server crashed");
    process.exit(1);
  };
  process.on("uncaughtException", crash);
  return () => void process.off("uncaughtException", crash);
}
