import { locate } from "../../backend/cli/local-cluster/programs.ts";

/** The headless shell comes first: the whole browser draws a window, with pages of its own, around every page. */
const NAMES = { chromium: ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"] };

/** The path of a system program that some tests need. Without it they are skipped aloud, but in CI they fail. */
export function findProgram(name) {
  const path = (NAMES[name] ?? [name]).map(locate).find(Boolean);
  if (path) return path;
  if (process.env.CI) throw new Error(`${name} is not installed, and in CI no test may be skipped`);
  process.stderr.write(`SKIPPED: the tests that need ${name}, which is not installed\n`);
  return undefined;
}
