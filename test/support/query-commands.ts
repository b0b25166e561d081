import { Command } from "commander";
import { vi } from "vitest";
import { addPublishCommand } from "../../backend/cli/query-publish.ts";
import { addQueryCommand } from "../../backend/cli/query.ts";

/** Runs `query` or `publish` in this process, which is many times as quick as starting one. A refusal is thrown. */
export async function runInProcess(...args) {
  const result = { stdout: "", stderr: "" };
  vi.spyOn(process.stdout, "write").mockImplementation((text) => Boolean((result.stdout += text)));
  vi.spyOn(process.stdout, "on").mockReturnThis();
  vi.spyOn(console, "error").mockImplementation((text) => (result.stderr += `${text}\n`));
  const program = new Command().exitOverride();
  addQueryCommand(program);
  addPublishCommand(program);
  try {
    await program.parseAsync(args.flat(), { from: "user" });
    return { ...result, code: process.exitCode ?? 0 };
  } finally {
    process.exitCode = undefined;
    vi.restoreAllMocks();
  }
}
