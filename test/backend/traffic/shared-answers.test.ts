import { expect, test } from "vitest";
import { SharedAnswers } from "../../../backend/traffic/shared-answers.ts";

test("those who ask meanwhile share one answer, which is begun after they asked", async () => {
  const answers = new SharedAnswers();
  let made = 0;
  const ask = (question) => answers.get(question, async () => ++made);

  expect(await Promise.all([ask("a"), ask("a"), ask("a"), ask("b"), ask("a")])).toEqual([1, 3, 3, 2, 3]);
});

test("a failure is not kept", async () => {
  const answers = new SharedAnswers();
  const failing = answers.get("a", () => Promise.reject(new Error("no store")));
  const next = answers.get("a", async () => "answer");

  await expect(failing).rejects.toThrow("no store");
  expect(await next).toBe("answer");
});
