/** Checks a plan that is posted as boxes and arrows. */
import { z } from "zod";
import { parse, Problem } from "../../protocol/problem.ts";
import type { Checked, Compilation } from "../check/context.ts";
import { BEGINNING, CqlError } from "../error.ts";
import { didYouMean, listed } from "../names.ts";
import { DrawnBox, inputNamesOf, queryOf } from "./kinds.ts";

const Diagram = z.strictObject({
  boxes: z.array(DrawnBox).min(1).max(50),
  arrows: z
    .array(
      z.strictObject({
        from: z.string().max(128),
        to: z.string().max(128),
        input: z.number().int().min(0).max(1).optional(),
      }),
    )
    .max(100)
    .default([]),
});
type Diagram = z.output<typeof Diagram>;

const refusal = (message: string, suggestion?: string) => new CqlError(message, BEGINNING, suggestion);

function read(json: unknown): Diagram {
  try {
    return parse(Diagram, json, "the plan");
  } catch (error) {
    throw error instanceof Problem ? refusal(error.message) : error;
  }
}

/** For each box, the indexes of those that it reads. An arrow that names no input takes the first that is free. */
function wiringOf({ boxes, arrows }: Diagram): number[][] {
  const ids = boxes.map(({ id }) => id);
  const repeated = ids.findIndex((id, index) => ids.indexOf(id) < index);
  if (repeated >= 0) throw refusal(`boxes[${repeated}].id: another box is called ${ids[repeated]} too`);
  const wiring = boxes.map((box) => inputNamesOf(box).map(() => -1));
  const numberedFirst = [...arrows.entries()].sort(
    ([, a], [, b]) => Number(a.input === undefined) - Number(b.input === undefined),
  );
  for (const [index, arrow] of numberedFirst) {
    const [from, to] = (["from", "to"] as const).map((end) => {
      if (ids.includes(arrow[end])) return ids.indexOf(arrow[end]);
      throw refusal(`arrows[${index}].${end}: there is no box ${arrow[end]}`, didYouMean(arrow[end], ids));
    });
    const input = arrow.input ?? wiring[to].indexOf(-1);
    if (wiring[to][input] !== -1)
      throw refusal(
        `arrows[${index}]: ${arrow.to} has no free input for it; a ${boxes[to].kind} has ${wiring[to].length}`,
      );
    wiring[to][input] = from;
  }
  const lacking = wiring.findIndex((inputs) => inputs.includes(-1));
  if (lacking >= 0)
    throw refusal(
      `boxes[${lacking}]: ${ids[lacking]} needs ${wiring[lacking].length === 1 ? "an arrow" : "two arrows"} into it`,
    );
  return wiring;
}

/** The one box that nothing reads. */
function outputOf({ boxes }: Diagram, wiring: number[][]): number {
  const ordered = new Set<number>();
  for (let before = -1; before < ordered.size;) {
    before = ordered.size;
    wiring.forEach((inputs, index) => inputs.every((input) => ordered.has(input)) && ordered.add(index));
  }
  const idsOf = (test: (index: number) => boolean) => boxes.filter((_, index) => test(index)).map(({ id }) => id);
  if (ordered.size < boxes.length)
    throw refusal(`arrows: they go round in a circle, among ${listed(idsOf((index) => !ordered.has(index)))}`);
  const ends = idsOf((index) => !wiring.flat().includes(index));
  if (ends.length > 1)
    throw refusal(
      `arrows: a plan has one output, but nothing reads ${listed(ends)}`,
      "Post a plan for each. They share what they have in common.",
    );
  return boxes.findIndex(({ id }) => id === ends[0]);
}

export function checkDiagram(json: unknown, compilation: Compilation): Checked {
  const diagram = read(json);
  const wiring = wiringOf(diagram);
  const check = (index: number): Checked => {
    const box = diagram.boxes[index];
    const definitions = inputNamesOf(box).map((name, input) => ({ name, check: () => check(wiring[index][input]) }));
    try {
      return compilation.check(queryOf(box), { compilation, definitions });
    } catch (error) {
      if (!(error instanceof CqlError) || error.message.startsWith("boxes[")) throw error;
      throw new CqlError(`boxes[${index}] (${box.id}): ${error.message}`, error, error.suggestion);
    }
  };
  return check(outputOf(diagram, wiring));
}
