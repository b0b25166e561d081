import { BEGINNING, CqlError } from "../error.ts";
import { MOST } from "../limits.ts";
import { complaintAbout } from "./complaints.ts";
import { QueryGrammar } from "./query-grammar.ts";
import { tokenize } from "./tokens.ts";

/** A whole statement, or one of the parts that a box of a posted plan holds. */
type Part = "statement" | "term" | "terms" | "items" | "window" | "orderings";

let grammar: QueryGrammar | undefined;

export function parse<Rule extends Part>(text: string, rule: Rule): ReturnType<QueryGrammar[Rule]> {
  if (text.length > MOST.characters) {
    const message = `The query has ${text.length} characters, and may have ${MOST.characters}`;
    throw new CqlError(message, BEGINNING, "Put long lists in a table, and large shapes in zones.");
  }
  const tokens = tokenize(text.replace(/^\ufeff/, ""));
  grammar ??= new QueryGrammar();
  grammar.input = tokens;
  const tree = grammar[rule]();
  const [error] = grammar.errors;
  if (error) throw complaintAbout(error.message, error.token, tokens);
  return tree as ReturnType<QueryGrammar[Rule]>;
}
