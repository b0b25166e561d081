/** `npm test` and the benchmarks take the build in dist/. A test run on its own takes the source, for its line numbers. */
import { execFileSync } from "node:child_process";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const BUILT = ["test", "bench"].includes(process.env.npm_lifecycle_event);

/** Vitest's global set-up, so that an old build is never tested. */
export default function build() {
  execFileSync(process.execPath, [join(ROOT, "scripts/setup.js")]);
}

/**
 * Gives a test the built module for the source that it imports. Node then loads that itself, and runs it faster than
 * it does Vitest's rewriting of it, in which each use of an import is a getter's call. Its workers need no loader either.
 */
export const importFromBuild = {
  name: "import-from-build",
  enforce: "pre",
  resolveId(name, importer) {
    if (!importer || !/^\..*\.ts$/.test(name)) return null;
    const source = relative(ROOT, resolve(dirname(importer), name));
    return /^(backend|routing)[\\/]/.test(source) ? join(ROOT, "dist", source.replace(/\.ts$/, ".js")) : null;
  },
};
