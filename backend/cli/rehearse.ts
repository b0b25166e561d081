import type { Command } from "commander";
import { z } from "zod";
import { ClockReading } from "../protocol/clock.ts";
import { BookedCrowd } from "../protocol/crowds.ts";
import { writeTime } from "../protocol/values.ts";
import { flag, UsageError } from "./flags.ts";
import { ask, keyFlag, urlFlag } from "./import-client.ts";
import { Progress } from "./progress.ts";
import { wholeNumber } from "./serve-options.ts";

interface Options {
  url: string;
  key?: string;
  seed: number;
  stepS: number;
}

/** Longer, and an arrival would be old news by the time that it could be reported. */
const StepS = wholeNumber(180).pipe(z.number().min(5, "must be a whole number from 5 to 180"));

async function run(crowd: string, { url, key, seed, stepS }: Options): Promise<void> {
  const failure = "The event was not rehearsed";
  if (!(await ask(url, "/v1/clock", {}, ClockReading, failure)).manual) {
    throw new UsageError(
      `${failure}: the server is on the wall clock, and simulated reports would stay in its history. Start another with --clock.`,
    );
  }
  const { status } = await ask(url, `/v1/crowds/${encodeURIComponent(crowd)}`, {}, BookedCrowd, failure);
  if (status === "running") throw new UsageError(`${failure}: its trips are still being booked. Try again shortly.`);

  const { rehearse } = await import("../simulation/rehearsal.ts");
  const progress = new Progress();
  const { cars, stranded, firstDepartAt, endedAt } = await rehearse({
    ...{ url, key, crowd, seed, stepMs: stepS * 1000 },
    onProgress: (share) => progress.show("Cars that have arrived:", share),
    onError: (error) => console.error(`A driver failed: ${error instanceof Error ? error.message : String(error)}`),
  }).finally(() => progress.clear());
  console.log(`Drove ${cars.toLocaleString("en")} cars from ${writeTime(firstDepartAt)} to ${writeTime(endedAt)}.`);
  if (stranded > 0) console.log(`${stranded.toLocaleString("en")} of them could not get through, and gave up.`);
}

export function addRehearseCommand(program: Command): void {
  program
    .command("rehearse")
    .description("have simulated drivers drive a booked event, on a running server with a manual clock")
    .argument("<event>", "the name under which it was booked")
    .addOption(urlFlag())
    .addOption(keyFlag())
    .addOption(flag("--seed <number>", "another gives other drivers", wholeNumber(1_000_000)).default(1))
    .addOption(flag("--step-s <seconds>", "how far the clock moves between reports", StepS).default(60))
    .action(run);
}
