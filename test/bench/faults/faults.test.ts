import { expect, test } from "vitest";
import { findProgram } from "../../support/programs.ts";
import { runRounds } from "./rounds.ts";
import { SEED as seed } from "../../support/chance.ts";

const initdb = findProgram("initdb");

/** A round for each fault. The run itself throws if a write is lost or a subscriber is wrong. */
async function expectSurvival(rounds, program) {
  const { faults, acknowledged, sentAgain, resumes } = await runRounds({ rounds, seed, initdb: program });
  expect(Object.keys(faults)).toHaveLength(rounds);
  expect(Math.min(acknowledged, sentAgain, resumes)).toBeGreaterThan(0);
}

test("the embedded database survives each fault once", () => expectSurvival(5), 300_000);
test.skipIf(!initdb)("so does PostgreSQL", () => expectSurvival(6, initdb), 300_000);
