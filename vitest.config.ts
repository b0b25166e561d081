import { defineConfig } from "vitest/config";
import { QUICK_START } from "./test/support/blank-database.ts";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Generous, because they only catch a hang: speed is measured by the benchmarks.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
    isolate: false,
    setupFiles: ["test/support/clean-up.ts"],
    execArgv: QUICK_START,
    globalSetup: process.env.npm_lifecycle_event === "test" ? ["test/support/blank-database.ts"] : [],
  },
});
