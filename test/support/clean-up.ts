/** Test files share their process, which saves loading the source again for each. So none may leave a mock behind. */
import { afterAll, vi } from "vitest";

afterAll(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});
