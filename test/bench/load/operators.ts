import assert from "node:assert/strict";
import { seededRandom } from "../../../backend/simulation/random.ts";
import { adaptiveFilter, constrainedJoin, filter, insertion, join } from "../../../backend/stream/index.ts";
import { cpuMs, quantile, upTo } from "./rig.ts";

const same = (value) => value;

/** Orders joined with their fulfilments for ever. Each is fulfilled in three parts, within the next 50 orders. */
function joinState(constraints) {
  const random = seededRandom(3);
  const plain = join({ leftKeys: (order) => [order], rightKeys: (order) => [order], combine: same });
  const operator = constraints ? constrainedJoin(plain, [same, same], constraints) : plain;
  const due = new Map();
  const [sizes, start] = [[], cpuMs()];
  let [pairs, peak] = [0, 0];
  for (let order = 1; order <= 100_000; order++) {
    for (const part of upTo(3)) {
      const at = order + Math.floor(random() * 50);
      due.set(at, [...(due.get(at) ?? []), insertion(`f${order}.${part}`, at, Infinity, order)]);
    }
    pairs += operator.apply([insertion(`o${order}`, order, Infinity, order)], 0).length;
    pairs += operator.apply(due.get(order) ?? [], 1).length;
    due.delete(order);
    if (order % 100 === 0) operator.advance(order - 100);
    peak = Math.max(peak, operator.size);
    if (Number.isInteger(Math.log10(order / 1000)) && order >= 1000) sizes.push(peak);
  }
  assert.ok(!operator.violations);
  return { pairs, text: `${sizes.join(", ")} rows, in ${Math.round(cpuMs() - start)} ms` };
}

export function constraints() {
  console.log("A join's peak state after 1,000, 10,000 and 100,000 orders");
  const plain = joinState();
  const kept = joinState([
    { kind: "referential", input: 1, k: 0 },
    { kind: "clustered", input: 1, k: 250 },
  ]);
  assert.equal(kept.pairs, plain.pairs);
  console.log(`  without constraints: ${plain.text}\n  with them: ${kept.text}`);
}

const PHASE_ROWS = 50_000;

/** Four searches of a text each. One passes a twentieth of the rows and the others nearly all, and which one flips. */
export function flip() {
  const random = seededRandom(4);
  const conditions = upTo(4).map((field) => ({
    label: String(field),
    test: (texts) => /\bclosed\b/.test(texts[field].toLowerCase()),
  }));
  const texts = ["Open", "Closed"].map((word) => `${"The Lane Ahead Of The Bridge Is ".repeat(12)}${word}`);
  const phases = [0, 3].map((selective) =>
    upTo(PHASE_ROWS / 250).map(() =>
      upTo(250).map((row) => {
        const payload = upTo(4).map((field) => texts[Number(random() < (field === selective ? 0.05 : 0.95))]);
        return insertion(`r${row}`, 0, 1, payload);
      }),
    ),
  );
  const fixed = (...order) => filter((payload) => order.every((field) => conditions[field].test(payload)));
  function afterFlip(operator) {
    for (const batch of phases[0]) operator.apply(batch, 0);
    const start = cpuMs();
    const passed = phases[1].reduce((rows, batch) => rows + operator.apply(batch, 0).length, 0);
    return { passed, ms: cpuMs() - start };
  }
  const rounds = upTo(5).map(() => {
    const adaptive = adaptiveFilter(conditions, () => performance.now());
    const [best, stale, own] = [fixed(3, 0, 1, 2), fixed(0, 1, 2, 3), adaptive].map(afterFlip);
    assert.equal(own.passed, best.passed);
    return { stale: best.ms / stale.ms, own: best.ms / own.ms };
  });
  const percent = (name) =>
    Math.round(
      100 *
        quantile(
          rounds.map((round) => round[name]),
          0.5,
        ),
    );
  console.log(`Throughput over the ${PHASE_ROWS} rows after selectivities flip, against the best fixed order`);
  console.log(`  adaptive ${percent("own")} %, the order that was best before ${percent("stale")} %`);
}
