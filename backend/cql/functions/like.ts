const [ANY_RUN, ANY_ONE] = [Symbol("%"), Symbol("_")];

function stepsOf(pattern: string): (string | symbol)[] {
  return [...pattern.matchAll(/\\?[^]/gu)].map(([step]) => {
    if (step === "%" || step === "_") return step === "%" ? ANY_RUN : ANY_ONE;
    return step.length > 1 && step.startsWith("\\") ? step.slice(1) : step;
  });
}

/**
 * `%` is any run of characters, `_` any one, and `\` makes the next one literal. A mismatch goes back to the last `%`
 * only, so the time is at worst the product of the two lengths, where a regular expression could take for ever.
 */
export function likeTest(pattern: string, anyCase: boolean): (text: string) => boolean {
  const prepared = (text: string) => (anyCase ? text.toLowerCase() : text).normalize("NFC");
  const steps = stepsOf(prepared(pattern));
  return (text) => {
    const characters = [...prepared(text)];
    let [step, at, afterRun, runEnd] = [0, 0, -1, 0];
    while (at < characters.length) {
      if (steps[step] === ANY_RUN) {
        afterRun = ++step;
        runEnd = at;
      } else if (steps[step] === ANY_ONE || steps[step] === characters[at]) {
        step++;
        at++;
      } else if (afterRun >= 0) {
        step = afterRun;
        at = ++runEnd;
      } else return false;
    }
    while (steps[step] === ANY_RUN) step++;
    return step === steps.length;
  };
}
