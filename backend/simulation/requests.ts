import { Problem, type ProblemCode } from "../protocol/problem.ts";

/** What an honest driver can be told: the ends were drawn blind, and the clock moves on while a request travels. */
export const EVERYDAY_REFUSALS = new Set<ProblemCode>([
  "no-route",
  "off-map",
  "too-long",
  "in-the-past",
  "trip-ended",
  "id-conflict",
]);

/** Reports sent together are committed together. */
const AT_ONCE = 32;

/**
 * Makes a request for each item, and gives the answers in the order of the items, whatever order they came in. A
 * failure stops none of the others.
 */
export async function inGroups<Item, Answer>(
  items: Item[],
  request: (item: Item) => Promise<Answer>,
  onError: (error: unknown) => void,
  signal?: AbortSignal,
): Promise<[Item, Answer][]> {
  const answers: [Item, Answer][] = [];
  for (let first = 0; first < items.length && !signal?.aborted; first += AT_ONCE) {
    const group = items.slice(first, first + AT_ONCE);
    for (const [index, result] of (await Promise.allSettled(group.map(request))).entries()) {
      if (result.status === "fulfilled") answers.push([group[index], result.value]);
      else if (!(result.reason instanceof Problem && EVERYDAY_REFUSALS.has(result.reason.code))) onError(result.reason);
    }
  }
  return answers;
}
