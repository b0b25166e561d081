import { setImmediate } from "node:timers/promises";
import type { Problem } from "../../protocol/problem.ts";
import type { Journal } from "../journal.ts";

/**
 * Decides one item after another, so that each sees what the earlier ones wrote, and lets other requests be answered
 * between groups. It resolves once all is committed. `whenReady` may hold a group back until what it needs is at hand.
 * In a cluster, an item is decided again if another node wrote its trip first.
 */
export async function decideInGroups<Item>(
  journal: Journal,
  items: readonly Item[],
  size: number,
  decide: (item: Item, index: number) => void,
  whenReady: (run: () => void) => Promise<void> | void = (run) => run(),
): Promise<void> {
  const commits: Promise<Problem | void>[] = [];
  for (let first = 0; first < items.length; first += size) {
    if (first > 0) await setImmediate();
    await whenReady(() => {
      items.slice(first, first + size).forEach((item, index) => {
        commits.push(journal.decide(() => decide(item, first + index)).catch((refusal: Problem) => refusal));
      });
    });
  }
  for (const refusal of await Promise.all(commits)) if (refusal) throw refusal;
}
