/** `forelane query` with a running server. */
import { z } from "zod";
import { View, type Column } from "../protocol/catalog.ts";
import type { Delivery } from "../protocol/events.ts";
import { Explanation, Query, Result } from "../protocol/queries.ts";
import type { Sink } from "../protocol/sinks.ts";
import { UsageError } from "./flags.ts";
import { pathOf, QueryClient, searchOf } from "./query-client.ts";
import type { QueryOptions } from "./query-options.ts";
import { counted, EventPrinter, inert, print, Printer, tell, timeColumns } from "./query-output.ts";

const outputOf = ({ final }: QueryOptions) => (final ? "final" : undefined);

async function list({ url, format }: QueryOptions): Promise<void> {
  const { queries } = await new QueryClient(url).ask("GET", "/v1/queries", z.object({ queries: z.array(Query) }));
  const columns = ["id", "status", "finalUntil", "sinks", "cql"].map((name): Column => ({ name, type: "text" }));
  const printer = new Printer(format, [], columns);
  for (const query of queries) {
    const sinks = query.sinks.map(({ target, status, lastError }) =>
      status === "running" ? target : `${target} (${status}${lastError ? `: ${lastError}` : ""})`,
    );
    const cql = format === "table" ? query.cql?.replace(/\s+/g, " ") : query.cql;
    printer.add([], { ...query, sinks: sinks.join(", "), cql });
  }
  await printer.flush();
}

function sinksOf({ sinkFile = [], webhook = [] }: QueryOptions): Sink[] | undefined {
  // Not a flag, which other users of the machine could read.
  const secret = process.env.FORELANE_WEBHOOK_SECRET ?? "";
  if (webhook.length > 0 && !secret) throw new UsageError("--webhook needs its secret in FORELANE_WEBHOOK_SECRET.");
  const sinks = [
    ...sinkFile.map((name): Sink => ({ kind: "file", name })),
    ...webhook.map((url): Sink => ({ kind: "webhook", url, secret })),
  ];
  return sinks.length > 0 ? sinks : undefined;
}

async function show(
  { columns, rows, lifetimes, at, final, truncated, approximate }: Result,
  { format }: QueryOptions,
): Promise<void> {
  if (format === "table" && columns.length === 1 && columns[0].name === "plan" && !lifetimes) {
    return print(rows.map(({ plan }) => `${inert(String(plan))}\n`).join(""));
  }
  const printer = new Printer(format, lifetimes ? timeColumns("start", "end") : [], columns);
  for (const [i, row] of rows.entries()) printer.add(lifetimes ? [lifetimes[i].start, lifetimes[i].end] : [], row);
  await printer.flush();
  if (format === "table")
    tell(`${counted(rows.length, "row")}${at ? ` at ${at}` : ""}; ${final ? "final" : "this may yet change"}.`);
  if (truncated) tell("There are more rows; raise --limit, or ask about less.");
  if (approximate) tell("The result is approximate.");
}

async function printFeed(
  deliveries: AsyncIterable<Delivery>,
  columns: Column[],
  { format }: QueryOptions,
): Promise<void> {
  const printer = new EventPrinter(format, columns);
  let [isFirst, wasApproximate, finalUntil] = [true, false, ""];
  for await (const { events, reset, approximate = false, stopped, done } of deliveries) {
    if (reset && !isFirst) {
      tell(`This reader fell behind, and begins again at the present. What it missed follows --from ${finalUntil}.`);
      printer.reset();
    }
    if (approximate && !wasApproximate) tell("The result is approximate from here on.");
    [isFirst, wasApproximate] = [false, approximate];
    await printer.print(events);
    finalUntil = events.findLast((event) => event.kind === "cti")?.time ?? finalUntil;
    if (stopped) throw new UsageError(inert(`The query has stopped (${stopped.kind}): ${stopped.message}`));
    if (done) return;
  }
  throw new UsageError(
    `The server has stopped or cannot be reached.${finalUntil && ` To go on, give --from ${finalUntil}.`}`,
  );
}

async function askStored(client: QueryClient, path: string, options: QueryOptions): Promise<void> {
  const { at, from, to, knownAt, limit, follow, final } = options;
  if (final) throw new UsageError("--final is for the text of a query; a registered one has it from --register.");
  if (!follow)
    return show(
      await client.ask("GET", `${path}/result${searchOf({ at, from, to, knownAt, limit })}`, Result),
      options,
    );
  if ((to ?? knownAt) !== undefined) throw new UsageError("--to and --known-at do not go with --id and --follow.");
  const { columns } = await client.ask("GET", path, Query);
  return printFeed(client.follow("GET", `${path}/events${searchOf({ from })}`), columns, options);
}

/** Without `cql`, it is about what the server has already. */
export async function askServer(cql: string | undefined, options: QueryOptions): Promise<void> {
  const { url, id, view, at, from, to, knownAt, limit, follow, final } = options;
  const client = new QueryClient(url, cql);
  const question = { cql, output: outputOf(options) };
  if (options.list) return list(options);
  if (options.delete !== undefined) {
    await client.ask("DELETE", pathOf("queries", options.delete), z.object({}));
    return tell(`The query ${options.delete} is deleted.`);
  }
  if (options.register) {
    const query = await client.ask("POST", "/v1/queries", Query, { id, ...question, from, sinks: sinksOf(options) });
    return print(`${inert(query.id)}\n`);
  }
  if (cql === undefined && view !== undefined) {
    if (!follow && !final) return askStored(client, pathOf("views", view), options);
    return askServer((await client.ask("GET", pathOf("views", view), z.object(View.shape))).cql, {
      ...options,
      view: undefined,
    });
  }
  if (cql === undefined) return askStored(client, pathOf("queries", id ?? ""), options);
  if (id !== undefined) throw new UsageError("--id goes with a query's text only to --register it.");
  if (view !== undefined) {
    if ((at ?? from ?? to ?? knownAt ?? limit ?? follow ?? final) !== undefined) {
      throw new UsageError("With a query's text, --view only saves it. Read the view with a second command.");
    }
    await client.ask("POST", "/v1/views", z.object({}), { name: view, cql });
    return tell(`The view ${view} is saved.`);
  }
  if (follow && !/^\s*explain\b/i.test(cql)) {
    const { columns } = await client.ask("POST", "/v1/queries/check", Explanation, question);
    return printFeed(client.follow("POST", "/v1/queries/stream", { ...question, from, to, knownAt }), columns, options);
  }
  const span = follow ? {} : { at, from, to, knownAt, limit };
  return show(await client.ask("POST", "/v1/queries/run", Result, { ...question, ...span }), options);
}
