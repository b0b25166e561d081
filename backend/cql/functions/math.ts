import type { ScalarFunction } from "../catalog.ts";
import { define } from "./define.ts";

const ofOne = (name: string, description: string, call: (x: number) => number) =>
  define(name, ["number"], "number", description, call);
const ofTwo = (name: string, description: string, call: (x: number, y: number) => number) =>
  define(name, ["number", "number"], "number", description, call);

/** Halves go away from zero, as the number is written: 1.005 gives 1.01, though its binary form is just below. */
function round(x: number, digits = 0): number {
  const scale = 10 ** Math.min(Math.abs(Math.trunc(digits)), 300);
  const scaled = digits < 0 ? Math.abs(x) / scale : Math.abs(x) * scale;
  if (scaled >= 1e15) return x;
  const whole = Math.sign(x) * Math.round(Number(scaled.toPrecision(15)));
  return digits < 0 ? whole * scale : whole / scale;
}

export const ARITHMETIC: readonly ScalarFunction[] = [
  ofOne("+", "The number itself", (x) => x),
  ofOne("-", "The opposite", (x) => -x),
  ofTwo("+", "The sum", (x, y) => x + y),
  ofTwo("-", "The difference", (x, y) => x - y),
  ofTwo("*", "The product", (x, y) => x * y),
  ofTwo("/", "The quotient", (x, y) => x / y),
  ofTwo("%", "The remainder", (x, y) => x % y),
  define("+", ["time", "number"], "time", "So much later", (time: number, ms: number) => time + ms),
  define("+", ["number", "time"], "time", "So much later", (ms: number, time: number) => time + ms),
  define("-", ["time", "number"], "time", "So much earlier", (time: number, ms: number) => time - ms),
  define("-", ["time", "time"], "number", "The milliseconds between", (a: number, b: number) => a - b),
];

export const MATH_FUNCTIONS: readonly ScalarFunction[] = [
  ofOne("abs", "The number without its sign", Math.abs),
  ofOne("sign", "-1, 0 or 1", Math.sign),
  ofOne("floor", "Rounded down", Math.floor),
  ofOne("ceil", "Rounded up", Math.ceil),
  ofOne("round", "Rounded to a whole number", round),
  ofTwo("round", "Rounded to so many decimals", round),
  ofOne("sqrt", "The square root", Math.sqrt),
  ofOne("exp", "e to this power", Math.exp),
  ofOne("ln", "The natural logarithm", Math.log),
  ofOne("log10", "The logarithm to base 10", Math.log10),
  ofTwo("power", "The first to the power of the second", Math.pow),
  ofTwo("mod", "The remainder of a division", (x, y) => x % y),
];
