/** The type checker: from a query as written to its logical plan. */
import type { Catalog } from "../catalog.ts";
import { CqlError, type Place } from "../error.ts";
import { MOST } from "../limits.ts";
import { named } from "../names.ts";
import { libraryOf } from "../routines.ts";
import type { Name, Query } from "../syntax/ast.ts";
import { parse } from "../syntax/parse.ts";
import { checkCombination } from "./combinations.ts";
import type { Checked, Compilation, Context } from "./context.ts";
import { checkSelect } from "./select.ts";
import { streamed } from "./streams.ts";

const ADVICE = {
  relations: "Each use of a view or of a name from WITH counts in full. Use them fewer times.",
  terms: "Put long lists in a table, and join it.",
};

export class Checker implements Compilation {
  readonly catalog;
  readonly library;
  readonly notes = new Set<string>();
  /** The views that the query has used, at any depth. */
  readonly views = new Map<string, Query>();
  readonly #openViews: string[] = [];
  readonly #spent = { relations: 0, terms: 0 };

  constructor(catalog: Catalog) {
    this.catalog = catalog;
    this.library = libraryOf(catalog);
  }

  spend(what: "relations" | "terms", at: Place, amount = 1): void {
    this.#spent[what] += amount;
    if (this.#spent[what] <= MOST[what]) return;
    const things = what === "terms" ? "terms" : "SELECTs and sources";
    throw new CqlError(`The query is too large: it comes to more than ${MOST[what]} ${things}`, at, ADVICE[what]);
  }

  check(query: Query, context: Context = { compilation: this, definitions: [] }): Checked {
    this.spend("relations", query.at);
    const apart = { ...context, correlates: false };
    switch (query.kind) {
      case "select":
        return checkSelect(query, context);
      case "stream":
        return streamed(query.streamer, this.check(query.query, apart));
      case "with":
        return this.#checkWith(query, context);
      default:
        return checkCombination(query, this.check(query.left, apart), this.check(query.right, apart));
    }
  }

  #checkWith(query: Extract<Query, { kind: "with" }>, context: Context): Checked {
    let { definitions } = context;
    for (const { name, query: body } of query.definitions) {
      this.spend("relations", name.at);
      if (named(definitions.slice(0, definitions.length - context.definitions.length), name.text).length > 0) {
        throw new CqlError(`WITH names ${name.text} twice`, name.at, "Give each query a name of its own.");
      }
      const before = { ...context, definitions, correlates: false };
      definitions = [{ name: name.text, check: () => this.check(body, before) }, ...definitions];
    }
    return this.check(query.query, { ...context, definitions });
  }

  checkView({ text, at }: Name): Checked | undefined {
    const [view] = named(this.catalog.views ?? [], text);
    if (!view) return undefined;
    if (this.#openViews.includes(view.name)) {
      throw new CqlError(
        `The view ${view.name} is defined by itself: ${[...this.#openViews, view.name].join(" → ")}`,
        at,
      );
    }
    this.#openViews.push(view.name);
    try {
      if (!this.views.has(view.name)) this.views.set(view.name, parse(view.cql, "statement").query);
      return this.check(this.views.get(view.name)!);
    } catch (error) {
      if (!(error instanceof CqlError)) throw error;
      // The place must be one in the text that the caller sent. The innermost view's is kept in words.
      const within = error.message.startsWith("In the view ")
        ? ""
        : `In the view ${view.name}, at line ${error.line}, column ${error.column}: `;
      throw new CqlError(within + error.message, at, error.suggestion);
    } finally {
      this.#openViews.pop();
    }
  }
}
