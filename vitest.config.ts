import { defineConfig } from "vitest/config";
import { QUICK_START } from "./test/support/blank-database.ts";
import { BUILT, importFromBuild } from "./test/support/build.ts";
import { SlowFirst } from "./test/support/slow-first.ts";

export default defineConfig({
  plugins: BUILT ? [importFromBuild] : [],
  test: {
    include: ["test/**/*.test.ts"],
    // Generous, because they only catch a hang: speed is measured by the benchmarks.
    testTimeout: 240_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
    isolate: false,
    sequence: { sequencer: SlowFirst },
    setupFiles: ["test/support/clean-up.ts"],
    execArgv: QUICK_START,
    server: { deps: { external: [/\/dist\/(backend|routing)\//] } },
    globalSetup: [
      "test/support/scratch-space.ts",
      ...(BUILT ? ["test/support/build.ts", "test/support/blank-database.ts", "test/support/shared-postgres.ts"] : []),
    ],
  },
});
