/** `forelane backup` and `forelane restore`, with a running server or with the store of a stopped one. */
import { Option, type Command } from "commander";
import { once } from "node:events";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import * as http from "node:http";
import * as https from "node:https";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { Restored } from "../protocol/backups.ts";
import { BackupError, checkBackup } from "../storage/backup-file.ts";
import type { Database } from "../storage/database.ts";
import { StoreError } from "../storage/store-error.ts";
import { writeWhole } from "./export-output.ts";
import { UsageError, userPath } from "./flags.ts";
import { keyFlag, reach, refusalOf, unreadable, urlFlag } from "./import-client.ts";
import { Path } from "./map-options.ts";

const NOT_MADE = "No backup was made";
const NOT_RESTORED = "Nothing was restored";

interface Flags {
  url: string;
  key?: string;
  data?: string;
  database?: boolean;
}

async function withStore(data: string | undefined, use: (database: Database) => Promise<void>): Promise<void> {
  // Imported here, so that the other commands do not wait for the database's libraries to load.
  const { lockFolder } = await import("../storage/folder-lock.ts");
  const { openEmbeddedDatabase } = await import("../storage/embedded-database.ts");
  const { openServerDatabase } = await import("../storage/server-database.ts");
  let unlock: (() => void) | undefined;
  let database: Database | undefined;
  try {
    unlock = data === undefined ? undefined : lockFolder(data);
    database = await (data === undefined
      ? openServerDatabase(process.env.DATABASE_URL ?? "", () => {})
      : openEmbeddedDatabase(join(data, "database"), () => {}));
    await use(database);
  } catch (error) {
    const inUse = error instanceof StoreError && /^(.* is in use by another Forelane)\./.exec(error.message)?.[1];
    throw inUse ? new UsageError(`${inUse}. Stop that one, or give its address with --url instead.`) : error;
  } finally {
    await database?.close();
    unlock?.();
  }
}

async function download(url: string, draft: string): Promise<void> {
  const response = await reach(url, "/v1/backup", {});
  if (!response.ok || !response.body)
    throw refusalOf(url, response, await response.json().catch(() => undefined), NOT_MADE);
  await save(response.body as AsyncIterable<Uint8Array>, draft);
}

/** It says where people went, so only its owner may read it. */
async function save(bytes: AsyncIterable<Uint8Array>, draft: string): Promise<void> {
  await pipeline(bytes, createWriteStream(draft, { mode: 0o600, flush: true })).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.syscall ? error : new UsageError(`${NOT_MADE}: it broke off before its end (${error.message}).`);
    },
  );
}

async function backup(file: string, { url, data, database }: Flags): Promise<void> {
  if (data !== undefined && !existsSync(join(data, "database")))
    throw new UsageError(`${NOT_MADE}: the folder ${data} has no embedded database.`);
  const there = await stat(userPath(file)).catch(() => undefined);
  if (file === "-" || (there && !there.isFile() && !there.isDirectory()))
    throw new UsageError(`${NOT_MADE}: name a file, since it is read back to be checked. For a pipe, get /v1/backup.`);
  let rows = 0;
  await writeWhole(file, "file", async (draft) => {
    if (data === undefined && !database) await download(url, draft);
    else await withStore(data, async (opened) => save(await backUpWhole(opened), draft));
    ({ rows } = await checkBackup(draft).catch((error: unknown) => {
      throw error instanceof BackupError ? new UsageError(`${NOT_MADE}: ${error.message}.`) : error;
    }));
  });
  console.log(`Saved and checked ${rows.toLocaleString("en")} rows in ${file}.`);
}

/** A newer Forelane may have tables that this one would leave out. */
async function backUpWhole(database: Database): Promise<AsyncIterable<Uint8Array>> {
  const { checkFormat } = await import("../storage/migrations.ts");
  if ((await checkFormat(database.pool)).length === 0)
    throw new UsageError(`${NOT_MADE}: the database holds nothing of Forelane's.`);
  return (await import("../storage/backup.ts")).backUp(database);
}

/** Not with `fetch`, which gives up on an answer after five minutes. */
async function upload(path: string, { url, key }: Flags): Promise<void> {
  const address = `${url.replace(/\/+$/, "")}/v1/restore`;
  const headers = { "content-type": "application/gzip", ...(key && { authorization: `Bearer ${key}` }) };
  await reach(url, "/healthz", {});
  const request = (address.startsWith("https:") ? https : http).request(address, { method: "POST", headers });
  const answered = once(request, "response") as Promise<[http.IncomingMessage]>;
  pipeline(createReadStream(path), request).catch(() => {});
  const [response] = await answered.catch(({ message }: Error) => {
    throw new UsageError(`The server did not answer (${message}). It holds either all of the backup or none of it.`);
  });
  const answer = await json(response).catch(() => undefined);
  request.destroy();
  if (!Restored.safeParse(answer).success)
    throw refusalOf(url, { status: response.statusCode ?? 0 }, answer, NOT_RESTORED);
}

/** A cluster's nodes hold its database, which would otherwise be refused only as being in use. */
async function checkNoCluster(): Promise<void> {
  const { openServerDatabase } = await import("../storage/server-database.ts");
  const { checkAlone } = await import("../storage/restore.ts");
  const database = await openServerDatabase(process.env.DATABASE_URL ?? "", () => {}, { together: true }).catch(
    () => undefined,
  );
  if (database) await checkAlone(database.pool).finally(() => database.close());
}

async function restoreFrom(file: string, flags: Flags): Promise<void> {
  const { checkRestorable, restore } = await import("../storage/restore.ts");
  const path = userPath(file);
  const refuse = ({ message }: Error): never => {
    throw new UsageError(`${NOT_RESTORED}: ${message.replace(/\.$/, "")}.`);
  };
  const { rows, createdAt } = await checkRestorable(path).catch((error: NodeJS.ErrnoException) => {
    if (error.syscall) throw unreadable(file, "backup", error);
    return refuse(error);
  });
  if (flags.database) await checkNoCluster().catch(refuse);
  if (flags.data === undefined && !flags.database) await upload(path, flags);
  else await withStore(flags.data, (database) => restore(database, path).catch(refuse));
  console.log(`Restored ${rows.toLocaleString("en")} rows, as they were at ${createdAt}.`);
}

function addPlaceFlags(command: Command): Command {
  const data = new Option("--data <dir>", "instead of a running server: the embedded database in this data folder");
  const database = new Option("--database", "instead of a running server: the PostgreSQL that DATABASE_URL names");
  return command
    .addOption(urlFlag())
    .addOption(keyFlag())
    .addOption(data.argParser((text) => Path.safeParse(text).data ?? command.error("--data must not be empty.")))
    .addOption(database.conflicts("data"))
    .hook("preAction", () => {
      const { data, database } = command.opts<Flags>();
      if ((data ?? database) && command.getOptionValueSource("url") === "cli")
        throw new UsageError("Give only one of --url, --data and --database.");
      // The driver would otherwise try its own default, a database on this machine that nobody has named.
      if (database && !process.env.DATABASE_URL) throw new UsageError("--database needs DATABASE_URL to be set.");
    });
}

export function addBackupCommands(program: Command): void {
  addPlaceFlags(program.command("backup").description("save all that a server stores in one file"))
    .argument("<file>", "such as city.backup.gz")
    .action(backup);
  addPlaceFlags(program.command("restore").description("load a backup into a server or a store that holds no data"))
    .argument("<file>", "as `backup` wrote it")
    .action(restoreFrom);
}
