/** The `forelane` command, in this process, since starting Node for each would cost more than all the rest. */
import { format } from "node:util";
import { vi } from "vitest";
import { keyFlag } from "../../backend/cli/import-client.ts";
import { createProgram } from "../../backend/cli/program.ts";
import { isOwn, isPlaceholder, isReadersFile, onlyChecked, onOwnServer } from "./verdicts.ts";

const SOME_REJECTED = 2;
const FILE = /^(?:\w+=)?([\w./-]+\.(?:csv|gz|pbf|osm|(?:geo|nd)?json|jsonl|gpx|js|pem|cql|sql))$/;

const family = (command) => [command, ...command.commands.flatMap(family)];

function newProgram() {
  const program = createProgram(() => {
    throw new Error("a command that lasts must not be run");
  });
  for (const command of family(program)) command.exitOverride().configureOutput({ writeErr() {}, writeOut() {} });
  return program;
}

/** The command that these words name, having read its flags and done nothing. */
function read(args) {
  let chosen;
  const program = newProgram();
  for (const command of family(program))
    if (command.commands.length === 0) command.action(() => void (chosen = command));
  try {
    program.parse(args, { from: "user" });
  } catch (error) {
    if (error.exitCode !== 0) throw error;
  }
  return chosen;
}

/** For a mention in prose, which may leave out values and arguments. */
export function checkMention(args) {
  let command = newProgram();
  for (const word of args) {
    if (command.commands.length === 0 || !/^[a-z]/.test(word)) break;
    command = command.commands.find((one) => one.name() === word);
    if (!command) throw new Error(`there is no command ${word}`);
  }
  const known = ["--help", ...command.options.map(({ long }) => long)];
  const unknown = args.find((word) => word.startsWith("--") && !known.includes(word.split("=")[0]));
  if (unknown) throw new Error(`there is no flag ${unknown}`);
}

function reasonNotToRun(command, args, setting) {
  const [name, options] = [command.name(), command.opts()];
  if (name === "serve" || command.parent.name() === "cluster") return "it starts or needs a server of another kind";
  if (name === "restore" || options.database || (name === "backup" && options.data))
    return "it needs an empty or a stopped store";
  if (name === "rehearse") return "it needs a data set or a crowd of the reader's";
  const addresses = [options.url ?? [], args.filter((word) => word.includes("://"))].flat();
  if (addresses.some((address) => !isOwn(address, setting))) return "it names another host";
  if (options.follow || args.includes("-")) return "it reads until it is stopped";
  if (args.some(isPlaceholder)) return "it has a placeholder";
  const written = [options.output, options.sinkFile, name === "backup" && command.args[0]].flat();
  const files = args.flatMap((word) => (written.includes(word) ? [] : (FILE.exec(word)?.[1] ?? [])));
  if (files.filter((file) => isReadersFile(file, setting)).length > 0) return "it needs a file of the reader's";
  return undefined;
}

async function run(args, { folder, block }) {
  const printed = { output: "", remarks: "" };
  const keep = (where, text) => Boolean((printed[where] += Buffer.from(text).toString()));
  const before = process.cwd();
  const spies = [
    vi.spyOn(process.stdout, "write").mockImplementation((text) => keep("output", text)),
    vi.spyOn(process.stdout, "on").mockReturnThis(),
    vi.spyOn(process.stderr, "write").mockImplementation((text) => keep("remarks", text)),
    vi.spyOn(console, "log").mockImplementation((...parts) => keep("output", `${format(...parts)}\n`)),
    vi.spyOn(console, "error").mockImplementation((...parts) => keep("remarks", `${format(...parts)}\n`)),
  ];
  process.chdir(folder);
  try {
    await newProgram().parseAsync(args, { from: "user" });
    const saysSo = /mistyped/.test(block.before.split("\n\n").at(-1) + block.text);
    if (process.exitCode && !(process.exitCode === SOME_REJECTED && saysSo))
      throw new Error(`it ended with ${process.exitCode}: ${printed.output}${printed.remarks}`);
    return printed;
  } finally {
    process.exitCode = undefined;
    process.chdir(before);
    for (const spy of spies) spy.mockRestore();
  }
}

export async function forelane(given, { env }, setting) {
  const args = given.map((word) => onOwnServer(word, setting));
  // Nothing of the tester's own environment may point a command elsewhere.
  for (const name of Object.keys(process.env))
    if (/^(FORELANE_|DATABASE_URL$|NATS_URL$|INIT_CWD$)/.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(env)) if (name.startsWith("FORELANE_")) vi.stubEnv(name, value);
  // With a key, as on any server that others use.
  vi.stubEnv("FORELANE_KEY", env.FORELANE_KEY ?? setting.key);
  vi.stubEnv("FORELANE_URL", onOwnServer(env.FORELANE_URL ?? setting.server.url, setting));
  try {
    // `--database` wants the variable to be there. No command that is run may see it.
    vi.stubEnv("DATABASE_URL", env.DATABASE_URL);
    const command = read(args);
    vi.stubEnv("DATABASE_URL", undefined);
    if (!command) return { output: "" };
    const reason = reasonNotToRun(command, args, setting);
    return reason ? onlyChecked(reason) : await run(args, setting);
  } finally {
    vi.unstubAllEnvs();
    // The commands keep their key in a module, which here outlives them.
    keyFlag().parseArg("");
  }
}
