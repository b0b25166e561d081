import { expect, test } from "vitest";
import { fuzz } from "./campaign.ts";

test("every reader takes or clearly refuses what it is given, within the caps", { timeout: 600_000 }, async () => {
  const { tallies, faults } = await fuzz({ seed: 1, cases: 60 });
  expect(faults).toEqual([]);
  expect(Object.keys(tallies)).toHaveLength(16);
  for (const { read, refused } of Object.values(tallies)) expect(Math.min(read, refused)).toBeGreaterThan(0);
});
