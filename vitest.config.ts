import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Generous, because they only catch a hang: speed is measured by the benchmarks.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    globalSetup: process.env.npm_lifecycle_event === "test" ? ["test/support/blank-database.ts"] : [],
  },
});
