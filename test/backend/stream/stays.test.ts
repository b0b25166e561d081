import fc from "fast-check";
import { expect, test } from "vitest";
import { HistoryTable, insertion, retraction, semiJoin } from "../../../backend/stream/index.ts";

/** Times are whole steps, so that rows run over several of the index's periods and their ends often coincide. */
const STEP = 2 ** 15;
const steps = (max) => fc.integer({ min: 0, max }).map((count) => count * STEP);

/** A payload is the cell that it is in during each step, and two match while they are in the same. */
const stays = (cells, from, to) =>
  cells
    .map((key, i) => ({ key, start: i * STEP, end: (i + 1) * STEP }))
    .filter(({ start, end }) => start < to && end > from);
const when = (left, right) => left.flatMap((key, i) => (key === right[i] ? [[i * STEP, (i + 1) * STEP]] : []));

const moves = fc.array(
  fc.record({
    input: fc.nat(1),
    waitMs: fc.constantFrom(0, 0, STEP),
    changes: fc.array(fc.tuple(fc.nat(5), steps(8), steps(12), fc.array(fc.nat(2), { minLength: 40, maxLength: 40 })), {
      maxLength: 4,
    }),
  }),
  { maxLength: 40, size: "max" },
);

test.each([false, true])(
  "a semi-join on stays is the same as one on all pairs, and frees its state (anti: %s)",
  (anti) => {
    const property = fc.property(moves, (all) => {
      const operators = [
        semiJoin({ leftStays: stays, rightStays: stays, when, anti }),
        semiJoin({ leftKeys: () => [0], rightKeys: () => [0], when, anti }),
      ];
      const outputs = operators.map(() => new HistoryTable());
      const held = [new Map(), new Map()];
      let [cti, made] = [0, 0];
      for (const { input, waitMs, changes } of all) {
        const batch = changes.flatMap(([slot, afterMs, forMs, cells]) => {
          const row = held[input].get(slot);
          if (!row || row.end < cti || row.end === row.start) {
            held[input].set(slot, insertion(`r${made++}`, cti + afterMs, cti + afterMs + forMs + STEP, cells));
            return held[input].get(slot);
          }
          const end = Math.max(row.start, cti + forMs);
          held[input].set(slot, { ...row, end });
          return end === row.end ? [] : retraction(row, end);
        });
        cti += waitMs;
        operators.forEach((operator, i) => {
          outputs[i].fold([...operator.apply(batch, input), ...(waitMs > 0 ? [{ kind: "cti", time: cti }] : [])]);
          if (waitMs > 0) operator.advance(cti);
        });
        expect(outputs[0].rows).toEqual(outputs[1].rows);
      }
      operators[0].advance(100 * STEP);
      expect(operators[0].size).toBe(0);
    });
    fc.assert(property, { numRuns: 60 });
  },
);
