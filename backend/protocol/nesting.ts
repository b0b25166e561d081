import { Problem } from "./problem.ts";

export const MOST_NESTING = 100;

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return false;
  if (levels === 0) return true;
  return (Array.isArray(value) ? value : Object.values(value)).some((part) => isDeeper(part, levels - 1));
}

/** `JSON.parse` takes any depth, but all that walks its result would run out of stack. */
export const isTooDeep = (value: unknown) => isDeeper(value, MOST_NESTING);
export const TOO_DEEP = `is nested more than ${MOST_NESTING} deep`;

export function checkNesting(value: unknown, name: string): void {
  if (isTooDeep(value)) throw new Problem("invalid-request", `${name}: ${TOO_DEEP}`);
}
