/** The parts of a JSON map, which may be of any shape. A wrong one is a `SyntaxError`, as wrong JSON is. */
import type { Tags } from "./elements.ts";

export type Item = Record<string, unknown>;

export const itemOf = (value: unknown) => (typeof value === "object" && value !== null ? (value as Item) : {});

export const textOf = (value: unknown) => (typeof value === "string" || typeof value === "number" ? String(value) : "");

export function listAt(field: string, value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  throw new SyntaxError(`${field} must be a list`);
}

/** Some programs write ids as text. */
export function numberAt(field: string, value: unknown): number {
  const number = Number(textOf(value) || NaN);
  if (Number.isFinite(number)) return number;
  throw new SyntaxError(`${field} must be a number`);
}

export function tagsOf(given: unknown): Tags {
  const tags: Record<string, string> = {};
  for (const [key, value] of Object.entries(itemOf(given))) {
    if (typeof value === "string" || typeof value === "number") tags[key] = String(value);
    else if (typeof value === "boolean") tags[key] = value ? "yes" : "no";
  }
  return tags;
}
