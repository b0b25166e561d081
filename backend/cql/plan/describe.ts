/** Writes expressions out: with names for people, and with positions for signatures. */
import { shortened } from "../names.ts";
import { isForm, type Call, type Constant, type Expression, type Field } from "./expression.ts";
import { keyOfValue } from "./values.ts";

interface Style {
  field(field: Field): string;
  constant(constant: Constant): string;
  /** Whether to write alike what means the same, and to tell functions of one name apart. */
  canonical: boolean;
}

const INFIX = /^(AND|OR|I?LIKE|IS|MAY BE|[^\p{L}_]+)$/u;
const SYMMETRIC = new Set(["AND", "OR", "=", "<>", "IS"]);
const MIRRORED = new Map([
  [">", "<"],
  [">=", "<="],
]);

const nameOf = ({ callee }: Call) => (typeof callee === "string" ? callee : callee.name);

function canonicalCall(call: Call, parts: string[]): string {
  const name = nameOf(call);
  if (typeof call.callee !== "string") return `${name}<${call.callee.parameters.join()}>(${parts.join()})`;
  if (MIRRORED.has(name)) return `${MIRRORED.get(name)}(${parts.reverse().join()})`;
  if (name === "IN") return `IN(${parts[0]},${[...new Set(parts.slice(1))].sort().join()})`;
  return `${name}(${(SYMMETRIC.has(name) ? parts.sort() : parts).join()})`;
}

function readableCall(call: Call, parts: string[]): string {
  const name = nameOf(call);
  const [first, ...rest] = call.operands.map((operand, at) =>
    operand.kind === "call" && INFIX.test(nameOf(operand)) ? `(${parts[at]})` : parts[at],
  );
  if (name === "NOT") return `NOT ${first}`;
  if (name === "IS NULL") return `${first} IS NULL`;
  if (name === "IN") return `${first} IN (${rest.join(", ")})`;
  if (name === "BETWEEN") return `${first} BETWEEN ${rest.join(" AND ")}`;
  if (!INFIX.test(name)) return `${name}(${parts.join(", ")})`;
  return rest.length > 0 ? [first, ...rest].join(` ${name} `) : `${name}${first}`;
}

function written(expression: Expression, style: Style): string {
  if (expression.kind === "constant") return style.constant(expression);
  if (expression.kind === "field") return style.field(expression.field);
  const parts = expression.operands.map((operand) => written(operand, style));
  return style.canonical ? canonicalCall(expression, parts) : readableCall(expression, parts);
}

function literalOf({ value, type }: Constant): string {
  if (typeof value === "string") return `'${value.replaceAll("'", "''")}'`;
  if (type === "time" && typeof value === "number") return `'${new Date(value).toISOString()}'`;
  return value !== null && typeof value === "object" ? `<${value.type}>` : String(value).toUpperCase();
}

export function labelOf(expression: Expression): string {
  return shortened(written(expression, { field: ({ name }) => name, constant: literalOf, canonical: false }), 120);
}

/**
 * The same for expressions that do the same to tuples of this layout, whatever anything is called. The source is in
 * it so that what was measured of one source's third column is not believed of another's.
 */
export function signatureOf(expression: Expression, layout: readonly Field[]): string {
  return written(expression, {
    field: (field) => `${field.source ?? ""}$${layout.indexOf(field)}`,
    constant: ({ value }) => String(keyOfValue(value)),
    canonical: true,
  });
}

/** Whatever their order. */
export function conjunctionSignatureOf(conjuncts: readonly Expression[], layout: readonly Field[]): string {
  return [...new Set(conjuncts.map((conjunct) => signatureOf(conjunct, layout)))].sort().join(" AND ");
}

export function conjunctionLabelOf(conjuncts: readonly Expression[]): string {
  const bracketed = (conjunct: Expression) => conjuncts.length > 1 && isForm(conjunct, "OR");
  return shortened(
    conjuncts.map((conjunct) => (bracketed(conjunct) ? `(${labelOf(conjunct)})` : labelOf(conjunct))).join(" AND "),
    300,
  );
}

export function durationLabel(ms: number): string {
  const units = [
    [86_400_000, "day"],
    [3_600_000, "hour"],
    [60_000, "minute"],
    [1000, "second"],
    [1, "millisecond"],
  ] as const;
  const [size, unit] = units.find(([size]) => ms % size === 0)!;
  return `${ms / size} ${unit}${ms === size ? "" : "s"}`;
}
