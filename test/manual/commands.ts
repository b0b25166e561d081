/** What becomes of each program that the manual names. One that has no rule here is a fault. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { checkMention, forelane } from "./forelane.ts";
import { ROOT } from "./pages.ts";
import { curl } from "./requests.ts";
import { isPlaceholder, mustExist, onlyChecked } from "./verdicts.ts";

const sourceOf = (path) => readFileSync(join(ROOT, path), "utf8");
const { scripts } = JSON.parse(sourceOf("package.json"));

/** The ways to write the `forelane` command, each with the words that it stands for. */
const SPELLINGS = [
  [/^npm start( --)?/, ["serve"]],
  [/^npm run (-s )?forelane( --)?/, []],
  [/^(npx )?forelane/, []],
  [/^npx tsx backend\/cli\/main\.ts/, []],
  [/^docker compose exec \w+ forelane/, []],
];

function forelaneArgsOf(words) {
  for (const [spelling, first] of SPELLINGS) {
    const [found] = new RegExp(`${spelling.source}(?= |$)`).exec(words.join(" ")) ?? [];
    if (found) return [...first, ...words.slice(found.split(" ").length)];
  }
  return undefined;
}

const SCRIPTS_NOT_RUN = [
  [/^(setup|check|format|test)$/, "it is part of making or testing the checkout"],
  [/^bench$/, "it is a benchmark"],
  [/^example:/, "it starts a server of its own"],
];

/** These programs read their flags as they load, so their source is asked: for a `main.js`, that of its folder. */
function checkFlagsIn(path, args) {
  const siblings = path.endsWith("/main.js") ? readdirSync(join(ROOT, dirname(path))) : [basename(path)];
  const source = siblings.map((name) => sourceOf(join(dirname(path), name))).join();
  const names = args.flatMap((word) => /^--(\w[\w-]*)/.exec(word)?.[1] ?? []);
  const unknown = names.find(
    (name) => name !== "help" && !new RegExp(`"(--)?${name}[" ]|\\b${name}: \\{`).test(source),
  );
  if (unknown) throw new Error(`${path} has no flag --${unknown}`);
}

function npmScript(words) {
  const [name, ...args] = words.filter((word) => word !== "-s" && word !== "--");
  if (!Object.hasOwn(scripts, name)) throw new Error(`package.json has no script ${name}`);
  const path = scripts[name].match(/\S+\.[jt]s\b/g)?.at(-1);
  if (path) checkFlagsIn(path, args);
  if (name === "bench" && /^[a-z]/.test(args[0] ?? "") && !new RegExp(`^  "?${args[0]}"?: `, "m").test(sourceOf(path)))
    throw new Error(`there is no benchmark ${args[0]}`);
  const [, reason] = SCRIPTS_NOT_RUN.find(([names]) => names.test(name)) ?? [];
  if (!reason) throw new Error(`the script ${name} has no rule in test/manual/commands.ts`);
  return onlyChecked(reason);
}

function npm([command, ...args]) {
  if (command === "run") return npmScript(args);
  if (command === "test") return npmScript(["test"]);
  if (["pack", "install"].includes(command)) return onlyChecked("it installs, as test/package does");
  throw new Error(`npm ${command} has no rule in test/manual/commands.ts`);
}

function npx([tool, ...args], _, { server }) {
  mustExist(`node_modules/.bin/${tool}`);
  for (const path of args) if (/^(test|scripts|examples)\//.test(path)) mustExist(path);
  if (tool === "tsx" && args.join(" ") === "examples/from-osrm.ts") {
    const options = { cwd: ROOT, env: { FORELANE_URL: server.url }, encoding: "utf8", timeout: 100_000 };
    const output = execFileSync(process.execPath, ["--import", "tsx", ...args], options);
    const [, before, after] = /as it passes: (\d+)\nAfter it is cancelled: (\d+)\n$/.exec(output) ?? [];
    if (before - after !== 1) throw new Error(`its trip did not come and go: ${output}`);
    return { output };
  }
  if (tool === "tsx" && !/^(test|scripts)\//.test(args[0]))
    throw new Error(`${args[0]} has no rule in test/manual/commands.ts`);
  if (tool === "tsx") checkFlagsIn(args[0], args);
  return onlyChecked("it is a tool for working on the checkout");
}

function docker(args) {
  const profile = args[args.indexOf("--profile") + 1];
  if (args.includes("--profile") && !new RegExp(`profiles: .*\\b${profile}\\b`).test(sourceOf("docker-compose.yml")))
    throw new Error(`docker-compose.yml has no profile ${profile}`);
  return onlyChecked("it needs Docker");
}

/** The server's clock is a manual one, and the reader's is the same as their server's. */
async function date(args, _, { server }) {
  if (args.join(" ") !== "+%s") throw new Error("only `date +%s` has a rule in test/manual/commands.ts");
  return { output: String(Math.floor(Date.parse((await server.get("/v1/clock")).body.now) / 1000)) };
}

function tee([name], { input }, { folder }) {
  writeFileSync(join(folder, basename(name)), input);
  return { output: input };
}

const PROGRAMS = {
  ...{ curl, npm, npx, docker, date, tee },
  openssl: () => onlyChecked("it only makes up a secret"),
  tar: () => onlyChecked("it unpacks a download"),
};

export async function judgeCommand(command, setting) {
  const [program, ...args] = command.words;
  const ours = forelaneArgsOf(command.words);
  if (ours && program === "docker") return (checkMention(ours), docker(args));
  if (ours) return forelane(ours, command, setting);
  if (!Object.hasOwn(PROGRAMS, program)) throw new Error(`${program} has no rule in test/manual/commands.ts`);
  return PROGRAMS[program](args, command, setting);
}

/** A command that prose names is held to the real commands, scripts and flags. */
export function checkCommandInProse(code) {
  const words = code.split(" ");
  const ours = forelaneArgsOf(words);
  if (ours) checkMention(ours);
  else if (code.startsWith("npm run ") && !isPlaceholder(words[2])) npmScript(words.slice(2));
}
