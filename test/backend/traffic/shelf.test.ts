import { expect, test } from "vitest";
import { Shelf } from "../../../backend/traffic/view/shelf.ts";

/** Asks for each word in turn, and gives those that had to be made. A word weighs its length. */
async function madeOf(limits, words) {
  const [shelf, made] = [new Shelf(limits), []];
  for (const word of words.split(" ")) await shelf.get(word, async () => (made.push(word), word));
  return made.join(" ");
}

test("what was used longest ago goes first, by number or by weight, but the newest few stay", async () => {
  expect(await madeOf({ most: 2 }, "a b a c a b")).toBe("a b c b");
  const weight = { of: ({ length }) => length, most: 5, spared: 1 };
  expect(await madeOf({ most: 9, weight }, "aa bb aa cc aa bb")).toBe("aa bb cc bb");
  expect(await madeOf({ most: 9, weight }, "enormous enormous")).toBe("enormous");
});

test("a failure is not kept", async () => {
  const shelf = new Shelf({ most: 2 });
  await expect(shelf.get("a", () => Promise.reject(new Error("down")))).rejects.toThrow("down");
  expect(await shelf.get("a", async () => "up")).toBe("up");
});
