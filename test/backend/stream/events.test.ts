import fc from "fast-check";
import { expect, test } from "vitest";
import { Count, countLifetimes } from "../../../backend/stream/count.ts";
import { changesBetween } from "../../../backend/stream/events.ts";
import { HistoryTable } from "../../../backend/stream/history-table.ts";

const insert = (id, start, end, payload) => ({ kind: "insert", id, start, end, payload });
const retract = (id, start, end, newEnd) => ({ kind: "retract", id, start, end, newEnd });
const cti = (time) => ({ kind: "cti", time });

// Ali, Chandramouli, Raman and Katibah, "Spatio-Temporal Stream Processing in Microsoft StreamInsight", 2010.
test("the physical stream of the paper's Table 2 folds to the history table of its Table 1", () => {
  const stream = [
    insert("e0", 1, Infinity, "P1"),
    retract("e0", 1, Infinity, 10),
    retract("e0", 1, 10, 5),
    insert("e1", 4, 9, "P2"),
  ];

  expect(new HistoryTable().fold(stream).rows).toEqual([
    { id: "e0", start: 1, end: 5, payload: "P1" },
    { id: "e1", start: 4, end: 9, payload: "P2" },
  ]);

  const count = new Count();
  const counted = new HistoryTable().fold(stream.flatMap((event) => count.apply([event])));
  expect(counted.rows.map(({ start, end, payload }) => [start, end, payload.count])).toEqual([
    [1, 4, 1],
    [4, 5, 2],
    [5, 9, 1],
  ]);
});

test.each([
  ["an insert behind the CTI", [cti(5), insert("a", 4, 9)], /behind the CTI/],
  ["a retraction to behind the CTI", [insert("a", 1, 9), cti(5), retract("a", 1, 9, 4)], /behind the CTI/],
  ["a CTI that goes back", [cti(5), cti(4)], /went back/],
  ["a repeated insert", [insert("a", 1, 9), insert("a", 1, 9)], /twice/],
  ["a retraction of another end", [insert("a", 1, 9), retract("a", 1, 8, 4)], /matches no row/],
])("a fold refuses %s", (_, stream, message) => {
  expect(() => new HistoryTable().fold(stream)).toThrow(message);
});

test("a row that began before the CTI can still be ended at it", () => {
  expect(new HistoryTable().fold([insert("a", 1, 9), cti(5), retract("a", 1, 9, 5)]).rows[0].end).toBe(5);
});

test("changes that cancel out, and a handover from one row to the next, emit nothing", () => {
  const count = new Count();
  count.apply([insert("a", 0, 10)]);
  expect(count.apply([retract("a", 0, 10, 4), insert("b", 4, 10)])).toEqual([]);
});

test("the count equals a naive one under any changes and CTIs, and emits only the difference", () => {
  const small = fc.integer({ min: 0, max: 12 });
  const move = fc.record({
    id: fc.constantFrom(..."abcdef"),
    from: small,
    length: fc.oneof(small, fc.constant(Infinity)),
  });
  const step = fc.record({ moves: fc.array(move, { maxLength: 3 }), advance: fc.integer({ min: 0, max: 2 }) });
  const naive = (rows, time) => rows.filter(({ start, end }) => start <= time && time < end).length;

  const agrees = fc.property(fc.array(step, { maxLength: 25, size: "max" }), (steps) => {
    const [input, output, count] = [new HistoryTable().fold([cti(0)]), new HistoryTable(), new Count()];
    for (const { moves, advance } of steps) {
      const changes = moves.flatMap(({ id, from, length }) => {
        const row = input.rows.find((one) => one.id === id);
        if (row?.end < input.cti || (!row && length === 0)) return [];
        const start = input.cti + from;
        const change = row
          ? retract(id, row.start, row.end, Math.max(row.start, input.cti) + length)
          : insert(id, start, start + length);
        input.fold([change]);
        return [change];
      });
      const before = output.rows;
      const emitted = count.apply(changes);
      output.fold(emitted);

      expect(emitted).toHaveLength(changesBetween(before, output.rows).length);
      expect(output.rows).toEqual(
        countLifetimes(
          input.rows.map(({ start }) => start),
          input.rows.map(({ end }) => end),
        ),
      );
      for (let time = 0; time < 80; time++) {
        expect(output.rows.find((row) => naive([row], time))?.payload.count ?? 0).toBe(naive(input.rows, time));
      }
      const next = cti(input.cti + advance);
      for (const table of [input, output]) table.fold([next]);
      count.advance(next.time);
      expect(count.size).toBe(output.rows.filter(({ end }) => end >= next.time).length);
    }
  });
  fc.assert(agrees, { seed: 1, numRuns: 150 });
});
