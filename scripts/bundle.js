// Joins the command and its threads, with their packages, into a few files. Node needs more than twice as long to
// find and load them as 1,200 modules. Each entry in dist/backend is left as a line that imports its bundle.
import { readdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { build } from "vite";

const FOLDER = "dist/bundle";
/** These read files that lie beside their code. */
const LEFT_OUT = ["@electric-sql/pglite", "@prisma/client", "pino", "socket.io"];

const isThread = (name) => name.endsWith("worker.ts") && name !== "start-worker.ts";
const workers = readdirSync("backend", { recursive: true }).filter(isThread);
const entries = ["cli/main.ts", ...workers].map((name) => join("backend", name));

const builtOf = (source) => join("dist", relative(".", source).replace(/\.ts$/, ".js"));
const nameOf = (source) => source.slice("backend/".length, -".ts".length).replace(/\W/g, "-");
const pathFrom = (folder, file) => JSON.stringify(relative(folder, file).replaceAll("\\", "/"));

/** A module finds its threads and files from where it would lie on its own. */
const keepPlaces = {
  name: "keep-places",
  transform: {
    filter: { id: /\.ts$/, code: "import.meta.url" },
    handler: (code, source) =>
      code.replaceAll("import.meta.url", `new URL(${pathFrom(FOLDER, builtOf(source))}, import.meta.url).href`),
  },
};

await build({
  configFile: false,
  publicDir: false,
  logLevel: "warn",
  plugins: [keepPlaces],
  ssr: { noExternal: true, external: LEFT_OUT },
  build: {
    ssr: true,
    target: "node20",
    outDir: FOLDER,
    license: { fileName: "licences.md" },
    rolldownOptions: {
      input: Object.fromEntries(entries.map((source) => [nameOf(source), source])),
      output: { chunkFileNames: "[name]-[hash].js" },
    },
  },
});

for (const source of entries) {
  const bundle = pathFrom(dirname(builtOf(source)), join(FOLDER, `${nameOf(source)}.js`));
  writeFileSync(builtOf(source), `#!/usr/bin/env node\nimport ${bundle};\n`);
}
