/** What becomes of each fenced block that is not for a shell. A language that has no rule here is a fault. */
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runInThisContext } from "node:vm";
import { z } from "zod";
import { ROOT } from "./pages.ts";
import { program } from "./programs.ts";
import { checkAnswer, checkRoute, ifCostly, send } from "./requests.ts";
import { onlyChecked } from "./verdicts.ts";

function optionsOf(schema) {
  if (schema instanceof z.ZodUnion) return schema.options.flatMap(optionsOf);
  return schema instanceof z.ZodPipe ? optionsOf(schema.in) : [schema];
}
const modules = await Promise.all(
  readdirSync(join(ROOT, "backend/protocol")).map((file) => import(`../../backend/protocol/${file.slice(0, -3)}.ts`)),
);
const SHAPES = modules
  .flatMap(Object.values)
  .flatMap(optionsOf)
  .flatMap((schema) => (schema instanceof z.ZodObject ? schema.shape : []));

/** An example may leave fields out, but one schema must have all that it shows. */
const fitsASchema = (value) =>
  SHAPES.some((shape) => Object.entries(value).every(([name, field]) => shape[name]?.safeParse(field).success));

/** JSON that no schema of the protocol describes, by a text that it holds. */
const UNDESCRIBED = [
  ['"modifier"', "it is a step, whose fields the schema leaves open"],
  ['"kind": "reset"', "it is a sink's event, which test/backend/sinks checks"],
  ['"type": "query.', "it is a webhook's body, which test/backend/sinks checks"],
];

async function json({ text }, setting) {
  // One value, or one on each line. JavaScript reads JSON's comments and trailing commas.
  const values = runInThisContext(`[${text.replace(/^(\{.*\}|\})( *\/\/.*)?$/gm, "$1,")}]`);
  const [, method, path] = /^\/\/ (POST|PUT|PATCH) (\/[\w/:?=&-]*)/.exec(text) ?? [];
  if (method) checkRoute(method, path, setting);
  if (method && !path.includes("/:")) {
    const body = JSON.stringify(values[0]);
    const verdict = await ifCostly(method, path, body, setting);
    if (!verdict) checkAnswer(...(await send(method, path, body, setting)));
    return verdict ?? { output: "" };
  }
  if (values[0].boxes) return checkQuery({ plan: values[0] }, setting);
  const [, reason] = UNDESCRIBED.find(([mark]) => text.includes(mark)) ?? [];
  if (reason) return onlyChecked(reason);
  if (!values.every(fitsASchema)) throw new Error("no schema in backend/protocol has these fields with these values");
  return onlyChecked("it names no route, so it is held to its schema");
}

async function checkQuery(query, setting) {
  checkAnswer(...(await send("POST", "/v1/queries/check", JSON.stringify(query), setting)));
  return { output: "" };
}

const sql = ({ text }, setting) => checkQuery({ cql: text }, setting);

const CSV_READERS = [
  "imports",
  "demand/profile",
  "demand/zones",
  "demand/matrix",
  "detectors/import",
  "readings/import",
];

/** One that the text before it names is saved for the page's commands. Any other must be a file that can be imported. */
async function csv({ text, before }, setting) {
  const [, name] = /`([\w-]+\.csv)`:?$/.exec(before) ?? [];
  if (name) return (writeFileSync(join(setting.folder, name), text), { output: "" });
  const answers = [];
  for (const route of CSV_READERS) {
    const [status, answer] = await send("POST", `/v1/${route}?dryRun=true`, text, setting);
    if (status < 300 && answer.includes('"rejected":0')) return { output: answer };
    answers.push(`${route}: ${answer.slice(0, 600)}`);
  }
  throw new Error(`no import takes it whole. ${answers.join(" ")}`);
}

function shown({ text }) {
  if (/^\s*(\$ )?(forelane|npm|npx|curl|docker) /m.test(text)) throw new Error("commands belong in an `sh` block");
  return onlyChecked("it is output, a figure or another program's settings");
}

const LANGUAGES = { json, jsonc: json, sql, csv, js: program, text: shown, "": shown, nginx: shown };

export async function judgeBlock(block, setting) {
  if (!Object.hasOwn(LANGUAGES, block.language))
    throw new Error(`the language ${block.language} has no rule in test/manual/blocks.ts`);
  return LANGUAGES[block.language](block, setting);
}
