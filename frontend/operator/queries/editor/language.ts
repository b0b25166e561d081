import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { SQLDialect } from "@codemirror/lang-sql";
import { HighlightStyle, syntaxHighlighting, syntaxTree } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";
import type { Catalog } from "../../../../backend/protocol/catalog.ts";
import { plain } from "../../wording.ts";
import { quoteName } from "../query-text.ts";

const KEYWORDS = `select distinct all from where group by having order asc desc limit offset union except intersect with
  as join inner left cross on using and or not in is between like ilike exists case when then else end cast explain
  interval timestamp range slide now rows unbounded partition sample istream dstream rstream`.split(/\s+/);
const UNITS = ["milliseconds", "seconds", "minutes", "hours", "days"];
const MOST_NAMES = 50;

export interface Vocabulary {
  catalog?: Catalog;
  /** Of roads and zones, which are offered between quotes. */
  names: string[];
}

const dialect = SQLDialect.define({
  keywords: KEYWORDS.join(" "),
  types: UNITS.flatMap((unit) => [unit, unit.slice(0, -1)]).join(" "),
  identifierQuotes: '"`',
});

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--accent)", fontWeight: "600" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--warning)" },
  { tag: tags.typeName, color: "var(--forecast)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

type Source = Catalog["sources"][number];

function columnsOf({ name: source, columns }: Source): Completion[] {
  return columns.map(({ name, type, description }) => ({
    label: name,
    apply: quoteName(name),
    detail: `${type} · ${source}`,
    info: description,
    boost: 2,
  }));
}

/** The sources that the text mentions, each by its name and by the word after it, which may be its alias. */
function sourcesIn(text: string, sources: Source[]): Map<string, Source> {
  const words =
    text
      .toLowerCase()
      .replace(/\[[^\]]*\]|\bas\b/g, " ")
      .match(/[\p{L}\p{N}_]+|[,()]/gu) ?? [];
  const found = new Map<string, Source>();
  words.forEach((word, index) => {
    const source = sources.find(({ name }) => name.toLowerCase() === word);
    if (source) for (const name of [word, words[index + 1]]) if (!found.has(name)) found.set(name, source);
  });
  return found;
}

function completeName(context: CompletionContext, opening: number, names: string[]): CompletionResult {
  const typed = plain(context.state.sliceDoc(opening + 1, context.pos));
  const closed = context.state.sliceDoc(context.pos, context.pos + 1) === "'";
  const fitting = names.filter((name) => plain(name).includes(typed)).slice(0, MOST_NAMES);
  const options = fitting.map((name) => ({ label: name, apply: `${name.replaceAll("'", "''")}'` }));
  return { from: opening + 1, to: context.pos + Number(closed), options, filter: false };
}

function complete(context: CompletionContext, { catalog, names }: Vocabulary): CompletionResult | null {
  const node = syntaxTree(context.state).resolveInner(context.pos, -1);
  if (node.name === "String") {
    const isOpen = context.state.sliceDoc(node.from, context.pos).split("'").length % 2 === 0;
    return isOpen ? completeName(context, node.from, names) : null;
  }
  if (/Comment|Quoted|Number/.test(node.name)) return null;
  const { sources = [], routines = [] } = catalog ?? {};
  const mentioned = sourcesIn(context.state.doc.toString(), sources);
  const [qualifier, word] = `.${context.matchBefore(/[\p{L}\p{N}_.]*/u)?.text ?? ""}`.split(".").slice(-2);
  const offer = (options: Completion[]) => ({
    from: context.pos - word.length,
    options,
    validFor: /^[\p{L}\p{N}_]+$/u,
  });
  const qualified = mentioned.get(qualifier.toLowerCase());
  if (qualifier) return qualified ? offer(columnsOf(qualified)) : null;
  if (!word && !context.explicit) return null;
  const byName = new Map(routines.filter(({ name }) => /^\p{L}/u.test(name)).map((one) => [one.name, one]));
  return offer([
    ...(mentioned.size > 0 ? [...new Set(mentioned.values())] : sources).flatMap(columnsOf),
    ...sources.map(({ name, kind, description }) => ({
      label: name,
      apply: quoteName(name),
      detail: kind,
      info: description,
      boost: 3,
    })),
    ...[...byName.values()].map(({ name, kind, signature, description = "" }) => ({
      label: name,
      detail: kind,
      info: `${signature}\n${description}`,
    })),
    ...[...KEYWORDS.map((keyword) => keyword.toUpperCase()), ...UNITS].map((label) => ({ label, boost: 1 })),
  ]);
}

export function cqlLanguage(vocabulary: () => Vocabulary): Extension {
  const autocomplete = (context: CompletionContext) => complete(context, vocabulary());
  return [dialect.language, dialect.language.data.of({ autocomplete }), syntaxHighlighting(colours)];
}
