/** The backup's format, which docs/reference/files.md describes: lines of JSON, gzipped. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip, createGzip } from "node:zlib";
import { z } from "zod";
import { StoreError } from "./store-error.ts";

export const FORMAT = { format: "forelane-backup", version: 1 } as const;

const Header = z.object({ forelane: z.string(), createdAt: z.string(), migrations: z.array(z.string()) });
const Heading = z.object({ table: z.string(), columns: z.array(z.string()).min(1) });
const Counters = z.object({
  counters: z.array(z.object({ table: z.string(), column: z.string(), value: z.string() })),
});
const Seal = z.object({ sha256: z.string() });
const Label = z.union([Heading, Counters, Seal]);

export type Header = z.infer<typeof Header>;
/** A row is left as its line: a JSON array of its values as text, or null. */
export type Part = { header: Header } | z.infer<typeof Heading> | { rows: string[] } | z.infer<typeof Counters>;

/** A file that cannot be restored, or a place that it cannot be restored to. Its message goes on from "Nothing was…:". */
export class BackupError extends StoreError {
  readonly fault: "file" | "target";

  constructor(fault: "file" | "target", message: string) {
    super(message);
    this.fault = fault;
  }
}

const BATCH_CHARACTERS = 1 << 20;
/** Far above any row, and below what a string can hold. */
const LONGEST_LINE = 400 << 20;

const notBackup = () => new BackupError("file", "the file is not a Forelane backup");
const cutShort = () => new BackupError("file", "the backup is cut short");
const damaged = (how: string) => new BackupError("file", `the backup is damaged (${how})`);

export function packBackup(parts: AsyncIterable<Part>): Readable {
  async function* lines() {
    const hash = createHash("sha256");
    for await (const part of parts) {
      const json =
        "rows" in part ? part.rows : [JSON.stringify("header" in part ? { ...FORMAT, ...part.header } : part)];
      const text = json.map((line) => `${line}\n`).join("");
      hash.update(text);
      yield text;
    }
    yield `${JSON.stringify({ sha256: hash.digest("hex") })}\n`;
  }
  // A failure reaches the reader through the last stream.
  return pipeline(lines(), createGzip({ level: 3 }), () => {});
}

async function* linesOf(path: string): AsyncIterable<string[]> {
  const text = pipeline(createReadStream(path), createGunzip({ chunkSize: 1 << 18 }), () => {}).setEncoding("utf8");
  let rest = "";
  try {
    for await (const chunk of text as AsyncIterable<string>) {
      const lines = chunk.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      if (rest.length > LONGEST_LINE) throw damaged("a line has no end");
      yield lines;
    }
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    if (!code.startsWith("Z_")) throw error;
    throw code === "Z_BUF_ERROR" ? cutShort() : message === "incorrect header check" ? notBackup() : damaged(message);
  }
  if (rest) yield [rest];
}

function jsonOf(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function headerOf(line: string): Header {
  const json = jsonOf(line);
  const kind = z.object({ format: z.literal(FORMAT.format), version: z.number() }).safeParse(json).data;
  if (!kind) throw notBackup();
  if (kind.version > FORMAT.version)
    throw new BackupError("file", `the backup is in format ${kind.version}, of a newer Forelane; upgrade this one`);
  const header = Header.safeParse(json).data;
  if (!header) throw damaged("its first line");
  return header;
}

/** Only when this has ended without an error is all that it gave known to be right. */
export async function* readBackup(path: string): AsyncIterable<Part> {
  const hash = createHash("sha256");
  let [begun, sealed, characters] = [false, false, 0];
  const rows: string[] = [];
  for await (const lines of linesOf(path)) {
    for (const line of lines) {
      if (sealed) throw damaged("it goes on after its end");
      if (!begun) {
        begun = true;
        yield { header: headerOf(line) };
      } else {
        const isRow = line.startsWith("[");
        if (isRow) characters += rows[rows.push(line) - 1].length;
        if (isRow ? characters > BATCH_CHARACTERS : rows.length > 0) {
          characters = 0;
          yield { rows: rows.splice(0) };
        }
        const label = isRow ? undefined : Label.safeParse(jsonOf(line)).data;
        if (!isRow && !label) throw damaged("a line cannot be read");
        if (label && "sha256" in label) sealed = true;
        if (label && "sha256" in label && label.sha256 !== hash.copy().digest("hex")) throw damaged("wrong checksum");
        if (label && !("sha256" in label)) yield label;
      }
      hash.update(line).update("\n");
    }
  }
  if (!sealed) throw begun ? cutShort() : notBackup();
}

export interface Contents extends Header {
  rows: number;
}

/** Reads a whole backup, and so makes sure of it. */
export async function checkBackup(path: string): Promise<Contents> {
  const contents: Contents = { forelane: "", createdAt: "", migrations: [], rows: 0 };
  for await (const part of readBackup(path)) {
    if ("header" in part) Object.assign(contents, part.header);
    if ("rows" in part) contents.rows += part.rows.length;
  }
  return contents;
}
