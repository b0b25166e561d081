import type { ScalarFunction } from "../catalog.ts";
import { MOST } from "../limits.ts";
import { define } from "./define.ts";

function checkLength(name: string, length: number): void {
  if (length > MOST.textLength) throw new RangeError(`${name} would give a text of over ${MOST.textLength} characters`);
}

function substring(text: string, from: number, length = Infinity): string {
  const start = Math.trunc(from) - 1;
  return [...text].slice(Math.max(0, start), Math.max(0, start + Math.trunc(length))).join("");
}

function replace(text: string, part: string, by: string): string {
  const pieces = part === "" ? [text] : text.split(part);
  checkLength("replace", text.length + (pieces.length - 1) * (by.length - part.length));
  return pieces.join(by);
}

function positionOf(text: string, part: string): number {
  const at = text.indexOf(part);
  return at < 0 ? 0 : [...text.slice(0, at)].length + 1;
}

export const CONCATENATION = define("||", ["text", "text"], "text", "One after the other", (a: string, b: string) => {
  checkLength("||", a.length + b.length);
  return a + b;
});

export const TEXT_FUNCTIONS: readonly ScalarFunction[] = [
  define("lower", ["text"], "text", "In small letters", (text: string) => text.toLowerCase()),
  define("upper", ["text"], "text", "In capitals", (text: string) => text.toUpperCase()),
  define("trim", ["text"], "text", "Without spaces at either end", (text: string) => text.trim()),
  define("length", ["text"], "number", "How many characters", (text: string) => [...text].length),
  define("substring", ["text", "number"], "text", "From this character on, counted from 1", substring),
  define("substring", ["text", "number", "number"], "text", "From this character, so many", substring),
  define("replace", ["text", "text", "text"], "text", "With every second text replaced by the third", replace),
  define("strpos", ["text", "text"], "number", "Where the second text begins in the first, or 0", positionOf),
  define("starts_with", ["text", "text"], "boolean", "Whether it begins so", (a: string, b: string) => a.startsWith(b)),
  define("ends_with", ["text", "text"], "boolean", "Whether it ends so", (a: string, b: string) => a.endsWith(b)),
];
