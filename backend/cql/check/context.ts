/** What the parts of the checker hand to one another. */
import type { Catalog, Library } from "../catalog.ts";
import type { Place } from "../error.ts";
import type { Expression, Field } from "../plan/expression.ts";
import type { Aggregation, Join, Order, Relation } from "../plan/relation.ts";
import type { Name, Query } from "../syntax/ast.ts";

export interface NamedField {
  name: string;
  field: Field;
}

export interface Checked {
  /** It may have more fields than `columns`, for `order` and `correlation`. */
  relation: Relation;
  columns: readonly NamedField[];
  kind: "stream" | "relation";
  order?: readonly Order[];
  /** The conditions of a subquery that name columns of the query around it, which must apply them. */
  correlation?: readonly Expression[];
  /** It has at most one row at a time, for each row of the query around it. */
  single?: boolean;
  /** Its one column is a count, of which no row means zero. */
  counts?: boolean;
}

/** The columns that a clause can name. */
export interface Scope {
  /** `merged` are the columns that USING has made one with an earlier table's. */
  tables: readonly { name?: string; columns: readonly NamedField[]; merged?: readonly Field[] }[];
  outer?: Scope;
}

/** What holds for a whole compilation. */
export interface Compilation {
  catalog: Catalog;
  library: Required<Library>;
  notes: Set<string>;
  /** Checks a query within another. It is passed down, since the parts of the checker need one another in a circle. */
  check(query: Query, context: Context): Checked;
  checkView(name: Name): Checked | undefined;
  /** Throws once the query has used more than it may. */
  spend(what: "relations" | "terms", at: Place, amount?: number): void;
}

export interface Context {
  compilation: Compilation;
  /** The queries named by WITH, innermost first. Each is checked anew wherever it is used. */
  definitions: readonly { name: string; check(): Checked }[];
  outer?: Scope;
  /** Whether this query's WHERE may name the columns of `outer`. */
  correlates?: boolean;
}

/** A subquery, to be joined to the rows that a clause is evaluated on. */
export type Attachment = Omit<Join, "kind" | "left"> & { at: Place };

/** Where an expression stands. */
export interface Clause {
  /** Such as "WHERE", for messages. */
  name: string;
  context: Context;
  scope: Scope;
  /** Whether it may name columns of the query around this one. */
  correlates?: boolean;
  /** Collects its subqueries. Without it, it may have none. */
  attachments?: Attachment[];
  /** Collects its aggregates, and the subqueries within them. Without it, it may have none. */
  grouping?: { aggregations: Aggregation[]; attachments: Attachment[] };
  /** The select list, whose names it may use. */
  aliases?: readonly { name: string; expression: Expression }[];
  /** Those of `aliases` that come before a source's column of the same name. */
  totals?: Clause["aliases"];
  /** The select list's names, where it may not use them. */
  laterNames?: readonly string[];
}
