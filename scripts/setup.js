// Brings a checkout up to date: packages, Prisma's client, and the build in dist/. A step runs only when its inputs
// have changed. This is plain JavaScript with no imports but Node's, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Forelane needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

function filesOf(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesOf(join(path, name)));
}

/** Standard output is left to the command that follows the set-up, whose output may be piped. */
function run(command, env = {}) {
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2], env: { ...process.env, ...env } });
  if (status === 0) return;
  console.error(`Set-up failed at: ${command}`);
  process.exit(1);
}

function step(message, inputs, stamp, work) {
  const hash = createHash("sha1");
  for (const file of inputs.flatMap(filesOf)) hash.update(file).update(readFileSync(file));
  const digest = hash.digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  console.error(message);
  work();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, digest);
}

// npm runs this as `prepare`: before it packs, and after it has installed a checkout's packages or a git URL's.
const packaging = process.argv.includes("--package");
const afterInstall = packaging && ["install", "ci"].includes(process.env.npm_command);
const hasTools = existsSync("node_modules/vite");
// That is `--omit=dev`, which leaves nothing to build with.
if (afterInstall && !hasTools && process.env.NODE_ENV === "production") process.exit(0);

// No package needs its install script, and Prisma's would try to download an engine that is not used.
step("Installing packages…", ["package-lock.json"], "node_modules/.stamp", () => {
  if (afterInstall && hasTools) return;
  // The flags of an npm that runs this script are passed down, such as those of `npm pack --dry-run`.
  const flags = "--include=dev --ignore-scripts --no-global --no-dry-run --no-audit --no-fund --loglevel=error";
  run(`npm ${existsSync("node_modules") ? "install --no-save" : "ci"} ${flags}`);
});

// `generate` looks for that engine too, without running it, so any file will do.
step(
  "Generating the database client…",
  ["package-lock.json", "backend/storage/schema.prisma"],
  "backend/storage/generated/.stamp",
  () =>
    run("npx --no -- prisma generate --no-hints", {
      PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
      CHECKPOINT_DISABLE: "1",
    }),
);

step(
  "Building the server…",
  ["package-lock.json", "tsconfig.json", "scripts/strip-types.js", "scripts/bundle.js", "backend", "routing"],
  "dist/.server-stamp",
  () => run("node scripts/strip-types.js && node scripts/bundle.js"),
);

step(
  "Building the pages…",
  ["package-lock.json", "vite.config.ts", "frontend", "backend/protocol", "routing/tracking", "routing/graph"],
  "dist/.pages-stamp",
  () => run("npx --no -- vite build --logLevel warn"),
);

if (packaging) {
  const inputs = ["package-lock.json", "tsconfig.json", "tsconfig.types.json"];
  const sources = ["backend/client", "backend/protocol", "backend/stream"];
  step("Writing type declarations…", [...inputs, ...sources], "dist/.types-stamp", () => {
    rmSync("dist/types", { recursive: true, force: true });
    run("npx --no -- tsc -p tsconfig.types.json --noCheck");
  });
}
