/** The values that tokens spell. */
import type { IToken } from "chevrotain";
import { CqlError } from "../error.ts";
import { shortened } from "../names.ts";
import type { Name } from "./ast.ts";
import { placeOf, T, UNIT_MS } from "./tokens.ts";

export function unquoted({ image }: IToken): string {
  return image.slice(1, -1).replaceAll(image[0].repeat(2), image[0]);
}

export function nameOf(token: IToken): Name {
  const text = token.tokenType === T.Quoted ? unquoted(token) : token.image;
  return { text, at: placeOf(token), doubleQuoted: token.image.startsWith('"') };
}

export function numberOf(token: IToken, times = 1): number {
  const value = Number(token.image) * times;
  if (!Number.isFinite(value)) throw new CqlError(`${shortened(token.image)} is too large a number`, placeOf(token));
  return value;
}

export function countOf(token: IToken, what: string, least: number): number {
  const value = numberOf(token);
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw new CqlError(`${what} takes a whole number from ${least} up, not ${shortened(token.image)}`, placeOf(token));
}

/** In milliseconds. The rounding takes off what binary fractions add to such as `1.1 hours`. */
export function durationOf(amount: IToken, unit: IToken): number {
  return Number(numberOf(amount, UNIT_MS.get(unit.image.toLowerCase())).toPrecision(15));
}

/** Reads SQL's `INTERVAL '5 minutes'` and `INTERVAL '5' MINUTE`. */
export function intervalOf(text: IToken, unit?: IToken): number {
  const [, amount, word = ""] =
    /^(-?\d{1,15}(?:\.\d+)?) *(\w+)$/.exec(`${unquoted(text)} ${unit?.image ?? ""}`.trim()) ?? [];
  const ms = UNIT_MS.get(word.toLowerCase());
  if (ms) return Number((Number(amount) * ms).toPrecision(15));
  throw new CqlError(`${shortened(text.image)} is not a duration`, placeOf(text), "Write such as 5 minutes.");
}

/** A century, which keeps every end of a window a safe integer. */
const LONGEST_WINDOW_MS = 36_525 * 86_400_000;

export function windowLengthOf(amount: IToken, unit: IToken): number {
  const ms = durationOf(amount, unit);
  if (Number.isInteger(ms) && ms >= 1 && ms <= LONGEST_WINDOW_MS) return ms;
  throw new CqlError(
    "A window's length must be a whole number of milliseconds, from one millisecond to a century",
    placeOf(amount),
    ms < 1 ? "For the present instant, write [Now]." : undefined,
  );
}

export function percentOf(token: IToken): number {
  const percent = numberOf(token);
  if (percent > 0 && percent <= 100) return percent;
  throw new CqlError("A sample must be above 0 and at most 100 percent", placeOf(token));
}
