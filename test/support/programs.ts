import { locate } from "../../backend/cli/local-cluster/programs.ts";

const OTHER_NAMES = { chromium: ["chromium-browser", "google-chrome"] };

/** The path of a system program that some tests need. Without it they are skipped aloud, but in CI they fail. */
export function findProgram(name) {
  const path = [name, ...(OTHER_NAMES[name] ?? [])].map(locate).find(Boolean);
  if (path) return path;
  if (process.env.CI) throw new Error(`${name} is not installed, and in CI no test may be skipped`);
  process.stderr.write(`SKIPPED: the tests that need ${name}, which is not installed\n`);
  return undefined;
}
