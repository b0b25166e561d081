import fc from "fast-check";
import { expect, test } from "vitest";
import { counting, HistoryTable, insertion, retraction, tally } from "../../../backend/stream/index.ts";

const lasting = fc.oneof({ arbitrary: fc.nat(8), weight: 9 }, { arbitrary: fc.constant(Infinity), weight: 1 });
const batches = fc.array(fc.tuple(fc.nat(2), fc.array(fc.tuple(fc.nat(9), fc.nat(6), lasting), { maxLength: 6 })), {
  maxLength: 30,
  size: "max",
});

test("counting gives the very changes that a tally of the count does, and holds the same rows", () => {
  const keyOf = (value) => value % 2;
  const result = (count, member) => [keyOf(member), count];
  const property = fc.property(batches, (all) => {
    const [quick, general] = [counting(keyOf, result), tally({ keyOf, result: (count, _, one) => result(count, one) })];
    const output = new HistoryTable();
    const held = new Map();
    let [cti, made] = [0, 0];
    for (const [wait, moves] of all) {
      const changes = moves.flatMap(([slot, after, lasts]) => {
        const row = held.get(slot);
        if (!row || row.end < cti || row.end === row.start) {
          held.set(slot, insertion(`r${made++}`, cti + after, cti + after + lasts + 1, slot));
          return held.get(slot);
        }
        const end = Math.max(row.start, cti + lasts);
        held.set(slot, { ...row, end });
        return end === row.end ? [] : retraction(row, end);
      });
      const given = quick.apply(changes, 0);
      expect(given).toEqual(general.apply(changes, 0));
      output.fold(given);
      if (wait === 0) continue;
      cti += wait;
      for (const operator of [quick, general]) operator.advance(cti);
      output.fold([{ kind: "cti", time: cti }]);
      const byId = (operator) => Object.fromEntries(operator.contents().map((row) => [row.id, row]));
      expect(byId(quick)).toEqual(byId(general));
      expect(quick.size).toBeLessThanOrEqual(general.size);
    }
  });
  fc.assert(property, { numRuns: 150 });
});
