// Turns backend/ and routing/ into JavaScript in dist/, file by file. Checking the types is left to `npm run check`.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { transformWithOxc } from "vite";

const OPTIONS = {
  target: "es2023",
  typescript: { onlyRemoveTypeImports: true, rewriteImportExtensions: "rewrite" },
};

for (const folder of ["backend", "routing"]) {
  rmSync(join("dist", folder), { recursive: true, force: true });
  const sources = readdirSync(folder, { recursive: true }).filter((name) => /(?<!\.d)\.ts$/.test(name));
  for (const source of sources.map((name) => join(folder, name))) {
    const { code } = await transformWithOxc(readFileSync(source, "utf8"), source, { ...OPTIONS, sourcemap: false });
    const built = join("dist", source.replace(/\.ts$/, ".js"));
    mkdirSync(dirname(built), { recursive: true });
    writeFileSync(built, code);
  }
}
