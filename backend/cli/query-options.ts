import { Option, type Command } from "commander";
import { z } from "zod";
import type { LatePolicy } from "../protocol/catalog.ts";
import { RowReading } from "../protocol/row-imports.ts";
import { Time } from "../protocol/values.ts";
import { flag, repeatable, UsageError } from "./flags.ts";
import { keyFlag, urlFlag } from "./import-client.ts";

export type OutputFormat = "table" | "csv" | "ndjson";

export interface QueryOptions extends Omit<RowReading, "timeColumn"> {
  url: string;
  cqlFile?: string;
  format: OutputFormat;
  at?: number;
  from?: number;
  to?: number;
  knownAt?: number;
  limit?: number;
  follow?: boolean;
  final?: boolean;
  register?: boolean;
  id?: string;
  sinkFile?: string[];
  webhook?: string[];
  view?: string;
  list?: boolean;
  delete?: string;
  file?: string[];
  timeColumn?: string[];
  disorder?: number;
  late?: z.infer<typeof LatePolicy>;
  extensions?: string;
}
type Name = keyof QueryOptions;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|min|h|d)$/;
const Duration = z
  .string()
  .refine((text) => text === "0" || DURATION.test(text), "must be a time such as 500ms, 30s, 5min, 2h or 1d")
  .transform((text) => {
    const [, amount = "0", unit = "ms"] = DURATION.exec(text) ?? [];
    return Math.round(Number(amount) * UNIT_MS[unit]);
  });
const LIMIT = "must be a whole number from 1 to 1000000";
const Limit = z.coerce.number(LIMIT).int(LIMIT).min(1, LIMIT).max(1_000_000, LIMIT);

const READING: Name[] = ["timeZone", "dateOrder", "date", "repeatedHour", "decimal", "type", "timeColumn"];
/** What each way of asking takes. The first whose flag is given is meant. */
const WAYS: [Name | undefined, Name[]][] = [
  ["list", []],
  ["delete", []],
  ["file", ["cqlFile", "at", "from", "to", "follow", "final", "disorder", "late", "extensions", ...READING]],
  ["register", ["cqlFile", "id", "from", "final", "sinkFile", "webhook"]],
  ["follow", ["cqlFile", "id", "view", "from", "to", "knownAt", "final"]],
  [undefined, ["cqlFile", "id", "view", "at", "from", "to", "knownAt", "limit", "final"]],
];

export const flagOf = (name: string) => `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;

/** Without a variable: those with these names belong to the server, or to another command. */
function plainFlag(flags: string, description: string, schema: z.ZodType): Option {
  const option = flag(flags, description, schema);
  option.envVar = undefined;
  return option;
}

export function addReadingOptions(command: Command): Command {
  const { shape } = RowReading;
  return command
    .addOption(
      repeatable(new Option("--type <heading=type>", "number, text, boolean, time or geometry; may be repeated")),
    )
    .addOption(plainFlag("--decimal <mark>", "point or comma: how to read 1,234", shape.decimal))
    .addOption(
      plainFlag(
        "--time-zone <name>",
        "the IANA zone of times with no offset (default: the map's; UTC with no server)",
        shape.timeZone,
      ),
    )
    .addOption(flag("--date-order <order>", "dmy, mdy or ymd: how to read 02/03/26", shape.dateOrder))
    .addOption(flag("--date <date>", "the date of times that have none, as 2026-03-02", shape.date))
    .addOption(
      flag(
        "--repeated-hour <which>",
        "first or second: a time that comes twice as the clocks go back",
        shape.repeatedHour,
      ),
    );
}

export function addQueryOptions(command: Command): Command {
  command
    .option("--cql-file <file>", "read the query from this file")
    .addOption(
      new Option("--format <format>", "how to print the result").choices(["table", "csv", "ndjson"]).default("table"),
    )
    .addOption(plainFlag("--at <time>", "the result at this time (default: now, or the files' last time)", Time))
    .addOption(plainFlag("--from <time>", "with --to, every row of that time, with its lifetime", Time))
    .addOption(plainFlag("--to <time>", "the end of that time", Time))
    .option("--follow", "print insertions and retractions as they come, after those since --from")
    .option("--final", "give only what can no longer change")
    .optionsGroup("With a server:")
    .addOption(urlFlag())
    .addOption(keyFlag())
    .addOption(plainFlag("--known-at <time>", "answer as it was believed at this time", Time))
    .addOption(plainFlag("--limit <rows>", "the most rows to print (default: 100000)", Limit))
    .option("--register", "leave the query running on the server, and print its id")
    .option("--id <id>", "the id to register it under; with no query, the registered one to read")
    .addOption(
      repeatable(new Option("--sink-file <name>", "with --register, write its events to this file on the server")),
    )
    .addOption(
      repeatable(
        new Option("--webhook <url>", "with --register, post its events here, signed with FORELANE_WEBHOOK_SECRET"),
      ),
    )
    .option("--view <name>", "save the query as this view; with no query, read the view")
    .option("--list", "list the registered queries")
    .option("--delete <id>", "delete a registered query")
    .optionsGroup("Over files, with no server:")
    .addOption(
      repeatable(
        new Option("--file <name=path>", "a stream or table in CSV, NDJSON, JSON or GeoJSON; may be repeated"),
      ),
    )
    .addOption(
      repeatable(
        new Option("--time-column <[name=]heading>", "the column of each row's time; NAME= makes a file a table"),
      ),
    )
    .addOption(
      plainFlag(
        "--disorder <duration>",
        "how far out of order rows may be, as 30s (default: as far as they are)",
        Duration,
      ),
    )
    .addOption(
      new Option("--late <policy>", "what becomes of a row that is later still (default: adjust)").choices([
        "adjust",
        "drop",
        "refuse",
      ]),
    )
    .option("--extensions <file>", "a module of functions, aggregates and operators");
  return addReadingOptions(command);
}

/** Refuses a flag that would have no effect. */
export function checkOptions(command: Command): void {
  const options = command.opts<QueryOptions>();
  const given = (Object.keys(options) as Name[]).filter((name) => command.getOptionValueSource(name) === "cli");
  const [way, takes] = WAYS.find(([name]) => name === undefined || given.includes(name))!;
  const stray = given.find((name) => ![way, "format", "url", ...takes].includes(name));
  if (stray) {
    const home = WAYS.filter(([, names]) => names.includes(stray));
    const only = home.length === 1 ? home[0][0] : undefined;
    throw new UsageError(
      `${flagOf(stray)} ${only ? `goes only with ${flagOf(only)}` : `does not go with ${flagOf(way ?? "")}`}.`,
    );
  }
  const { at, from, to, follow, id, view } = options;
  if (id !== undefined && view !== undefined) throw new UsageError("Give either --id or --view.");
  if (at !== undefined && (follow || (from ?? to) !== undefined))
    throw new UsageError("--at does not go with --from, --to or --follow.");
  if (from !== undefined && to !== undefined && from >= to) throw new UsageError("--to must be after --from.");
}
