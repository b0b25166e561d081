/** Test files share their process, which saves loading the source again for each. So none may leave a mock behind. */
import fc from "fast-check";
import { afterAll, vi } from "vitest";
import { SEED } from "./chance.ts";

fc.configureGlobal({ seed: SEED });

afterAll(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});
