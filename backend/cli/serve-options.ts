import type { Command, Option } from "commander";
import { z } from "zod";
import { DeclaredShare } from "../protocol/forecast.ts";
import { Time } from "../protocol/values.ts";
import { AllowedHosts } from "../sinks/allowed-hosts.ts";
import { DEFAULT_LEAST_COUNT } from "../traffic/suppression.ts";
import { flag, repeatable, UsageError, userPath } from "./flags.ts";
import { addMapOptions, mapFlag, Path, type MapOptions } from "./map-options.ts";

export interface ServeOptions extends MapOptions {
  data: string;
  host: string;
  port: number;
  https?: boolean;
  httpsPort?: number;
  tlsCert?: string;
  tlsKey?: string;
  behindProxy?: boolean;
  allowOrigin?: string[];
  allowBackdrop?: string[];
  leastCount?: number;
  newAdminKey?: boolean;
  rateScale?: number;
  clock?: number;
  graceS: number;
  /** `Infinity` keeps trips for ever. */
  retentionDays?: number;
  declaredShare?: number;
  extensions?: string;
  queryMemoryMb?: number;
  routingThreads?: number;
  allowWebhook?: string[];
  logLevel?: z.infer<typeof LogLevel>;
  logRequests?: boolean;
  demo: boolean;
  databaseUrl?: string;
  natsUrl?: string;
  clusterName?: string;
}

export const wholeNumber = (most: number) => {
  const error = `must be a whole number from 0 to ${most}`;
  return z.string().regex(/^\d+$/, error).transform(Number).pipe(z.number().max(most, error));
};

export const DEFAULT_RETENTION_DAYS = 30;

/** 0 is refused, since it could be meant as "none" or as "no limit". */
const RetentionDays = z
  .string()
  .regex(/^([1-9]\d{0,4}|forever)$/i, "must be a whole number of days from 1 to 99999, or forever")
  .transform((text) => Number(text) || Infinity);

const Share = z
  .string()
  .transform(Number)
  .refine((share) => DeclaredShare.safeParse(share).success, "must be a number from 0.01 to 1, such as 0.3");

const ClusterName = z.string().regex(/^[\w-]{1,32}$/, "must be 1 to 32 letters, digits, hyphens or underscores");

const LogLevel = z.enum(["debug", "info", "warn", "error", "silent"], "must be debug, info, warn, error or silent");

const Scale = z
  .string()
  .transform(Number)
  .refine((scale) => scale >= 0.01 && scale <= 1_000_000, "must be a number from 0.01 to 1000000, such as 2.5");

const Origin = z
  .url({ protocol: /^https?$/, error: "must be a site such as https://maps.example.org" })
  .transform((url) => new URL(url).origin);
const Origins = z
  .string()
  .transform((text) => text.split(",").map((part) => part.trim()))
  .pipe(z.array(Origin));

/** A whole tile address will do. The site goes into a header, so it may hold nothing but a host and a port. */
const Backdrops = z
  .string()
  .transform((text) => text.split(",").map((part) => part.trim().replace("//{s}.", "//*.")))
  .pipe(
    z.array(
      Origin.refine(
        (site) => /\/\/(\*\.)?[\w.-]+(:\d+)?$/.test(site),
        "must be a site such as https://tiles.example.org or https://*.example.org",
      ),
    ),
  );

function originsFlag(): Option {
  const option = flag(
    "--allow-origin <site>",
    "a site whose pages may call the server; repeat it, or use commas",
    Origins,
  );
  const parse = option.parseArg as (text: string) => string[];
  return option.argParser((text, before: string[] = []) => [...before, ...parse(text)]);
}

export function addServeOptions(command: Command): Command {
  return addMapOptions(command.addOption(mapFlag()))
    .addOption(flag("--data <dir>", "where the embedded database and the prepared map live (default: .forelane)", Path))
    .addOption(
      flag("--host <address>", "the address to listen on", z.string().min(1, "must not be empty")).default("127.0.0.1"),
    )
    .addOption(flag("--port <number>", "the port to listen on; 0 picks a free one", wholeNumber(65_535)).default(8080))
    .option("--https", "also serve HTTPS, which phones need, with a self-signed certificate (env: FORELANE_HTTPS)")
    .addOption(
      flag(
        "--https-port <number>",
        "the port for HTTPS (default: 8443, or a free one with --port 0)",
        wholeNumber(65_535),
      ),
    )
    .addOption(flag("--tls-cert <file>", "serve HTTPS with this PEM certificate instead", Path))
    .addOption(flag("--tls-key <file>", "its PEM private key", Path))
    .option("--behind-proxy", "a proxy passes others' requests on, so all need a key (env: FORELANE_BEHIND_PROXY)")
    .addOption(originsFlag())
    .addOption(
      repeatable(
        flag("--allow-backdrop <site>", "a site from which the page may load map tiles; may be repeated", Backdrops),
      ),
    )
    .addOption(
      flag(
        "--least-count <number>",
        "viewers are told nothing that stems from fewer vehicles",
        wholeNumber(1000).refine((count) => count > 0, "must be at least 1"),
      ).default(DEFAULT_LEAST_COUNT),
    )
    .option("--new-admin-key", "make and print another administrator's key, if the last has been lost")
    .addOption(flag("--rate-scale <factor>", "multiplies the rate at which each key may call (default: 1)", Scale))
    .addOption(flag("--clock <time>", "use a manual clock that starts at this time (default: the wall clock)", Time))
    .addOption(flag("--grace-s <seconds>", "how far the final past trails the clock", wholeNumber(86_400)).default(300))
    .addOption(
      flag(
        "--retention-days <days>",
        "how long after its end a trip is reduced to counts, or forever",
        RetentionDays,
      ).default(DEFAULT_RETENTION_DAYS),
    )
    .addOption(
      flag(
        "--declared-share <share>",
        "the share of all vehicles that declare their trips (default: as last set, or 1)",
        Share,
      ),
    )
    .addOption(
      flag("--extensions <file>", "a JavaScript module of functions, aggregates and operators for queries", Path),
    )
    .addOption(
      flag(
        "--routing-threads <number>",
        "threads that help to route batches (default: by the cores and the map)",
        wholeNumber(64),
      ),
    )
    .addOption(
      flag("--query-memory-mb <number>", "what all queries together may hold (default: 1024)", wholeNumber(1_000_000)),
    )
    .addOption(
      repeatable(
        flag(
          "--allow-webhook <host[:port]>",
          "a host to which queries may send webhooks; may be repeated",
          AllowedHosts,
        ),
      ),
    )
    .addOption(
      flag("--cluster-name <name>", "tells apart the clusters that share NATS (default: forelane)", ClusterName),
    )
    .addOption(
      flag("--log-level <level>", "the least that is logged: debug, info, warn, error or silent", LogLevel).default(
        "info",
      ),
    )
    .option("--log-requests", "log each request's route, status, duration and key id (env: FORELANE_LOG_REQUESTS)")
    .option(
      "--demo",
      "simulate drivers, in a database of their own (default: when no map, data or clock is given) (env: FORELANE_DEMO)",
    )
    .option("--no-demo", "do not simulate drivers")
    .addHelpText(
      "after",
      "\nSet DATABASE_URL to keep the log in a PostgreSQL server instead of the embedded database.\n" +
        "Set NATS_URL too, a list of three or more NATS servers with commas, to be a node of a cluster.",
    );
}

/** Commander would take any value of a switch's variable for yes, even `false`. */
function switchVariable(name: string): boolean | undefined {
  const text = process.env[name];
  if (!text) return undefined;
  const { data, error } = z.stringbool().safeParse(text);
  if (error) throw new UsageError(`${name} must be true or false, not "${text}".`);
  return data;
}

function wantsHttps({ https, httpsPort, tlsCert, tlsKey }: Partial<ServeOptions>): boolean {
  if (tlsCert && !tlsKey) throw new UsageError("--tls-cert needs --tls-key, the file with its private key.");
  if (tlsKey && !tlsCert) throw new UsageError("--tls-key needs --tls-cert, the file with its certificate.");
  return https ?? switchVariable("FORELANE_HTTPS") ?? (tlsCert ?? httpsPort) !== undefined;
}

export function serveOptionsOf(command: Command): ServeOptions {
  const given = command.opts<Omit<ServeOptions, "data" | "demo"> & Partial<ServeOptions>>();
  const databaseUrl = process.env.DATABASE_URL || undefined;
  const natsUrl = process.env.NATS_URL?.trim() || undefined;
  if (natsUrl && !databaseUrl)
    throw new UsageError("NATS_URL needs DATABASE_URL: a cluster keeps its history in PostgreSQL.");
  const nothingOfTheUsers = (given.map ?? given.data ?? given.clock ?? databaseUrl) === undefined;
  return {
    ...given,
    databaseUrl,
    natsUrl,
    https: wantsHttps(given),
    behindProxy: given.behindProxy ?? switchVariable("FORELANE_BEHIND_PROXY"),
    logRequests: given.logRequests ?? switchVariable("FORELANE_LOG_REQUESTS"),
    data: given.data ?? userPath(".forelane"),
    demo: given.demo ?? switchVariable("FORELANE_DEMO") ?? nothingOfTheUsers,
  };
}
