import { Time, writeTime } from "../../protocol/values.ts";
import type { ScalarFunction, Type } from "../catalog.ts";
import { define } from "./define.ts";

const cast = (from: Type, to: Type, call: ScalarFunction["call"]) => define(to, [from], to, `As ${to}`, call);

const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const TRUTHS = new Map([
  ["true", true],
  ["false", false],
]);

/** What cannot be read gives null, since one odd row should not stop a standing query. */
export const CASTS: readonly ScalarFunction[] = [
  cast("number", "text", String),
  cast("boolean", "text", String),
  cast("time", "text", writeTime),
  cast("text", "number", (text: string) => (NUMBER.test(text.trim()) ? Number(text) : null)),
  cast("boolean", "number", Number),
  cast("time", "number", Number),
  cast("number", "time", Number),
  cast("text", "time", (text: string) => Time.safeParse(text.trim()).data ?? null),
  cast("number", "boolean", Boolean),
  cast("text", "boolean", (text: string) => TRUTHS.get(text.trim().toLowerCase()) ?? null),
];
