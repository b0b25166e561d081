import type { IToken, ParserMethod } from "chevrotain";
import { CqlError } from "../error.ts";
import type * as Ast from "./ast.ts";
import { selectAllFrom } from "./ast.ts";
import { countOf, nameOf, percentOf, windowLengthOf } from "./literals.ts";
import { TermGrammar } from "./term-grammar.ts";
import { AnyWord, BareAlias, K, placeOf, Streamer, T, Unit } from "./tokens.ts";

type Rule<Result> = ParserMethod<[], Result>;

const streamerOf = (token: IToken) => token.image.toLowerCase() as Ast.Streamer;

/** The grammar of queries. */
export class QueryGrammar extends TermGrammar {
  constructor() {
    super();
    this.performSelfAnalysis();
  }

  statement: Rule<Ast.Statement> = this.RULE("statement", () => {
    const explain = this.OPTION(() => this.CONSUME(K.EXPLAIN));
    const query = this.SUBRULE(this.query);
    this.MANY(() => this.CONSUME(T.Semicolon));
    return { explain: !!explain, query };
  });

  query = this.RULE("query", (): Ast.Query =>
    this.nested(() => {
      const at = placeOf(this.LA(1));
      const definitions = this.OPTION(() => (this.CONSUME(K.WITH), this.commaSeparated(this.definition)));
      const bracketed = this.sees(1, T.Open);
      let query = this.SUBRULE(this.union);
      const orderBy = this.OPTION1(() => (this.CONSUME(K.ORDER), this.CONSUME(K.BY), this.SUBRULE(this.orderings)));
      const limit = this.OPTION2(() => this.SUBRULE(this.limit));
      if (orderBy ?? limit) {
        const select = query.kind === "select" && !bracketed ? query : selectAllFrom({ kind: "query", at, query });
        query = { ...select, orderBy, limit };
      }
      return definitions ? { kind: "with", at, definitions, query } : query;
    }),
  );

  definition = this.RULE("definition", () => {
    const name = this.SUBRULE(this.name);
    this.CONSUME(K.AS);
    return { name, query: this.SUBRULE(this.subquery) };
  });

  union: Rule<Ast.Query> = this.RULE("union", () => {
    let left = this.SUBRULE(this.intersection);
    this.MANY(() => {
      const word = this.OR([{ ALT: () => this.CONSUME(K.UNION) }, { ALT: () => this.CONSUME(K.EXCEPT) }]);
      const all = !!this.OPTION(() => this.CONSUME(K.ALL));
      const kind = word.tokenType === K.UNION ? "union" : "except";
      left = { kind, at: placeOf(word), all, left, right: this.SUBRULE1(this.intersection) };
    });
    return left;
  });

  intersection: Rule<Ast.Query> = this.RULE("intersection", () => {
    let left = this.SUBRULE(this.operand);
    this.MANY(() => {
      const at = placeOf(this.CONSUME(K.INTERSECT));
      const all = !!this.OPTION(() => this.CONSUME(K.ALL));
      left = { kind: "intersect", at, all, left, right: this.SUBRULE1(this.operand) };
    });
    return left;
  });

  operand: Rule<Ast.Query> = this.RULE("operand", () =>
    this.OR<Ast.Query>({
      ERR_MSG: "SELECT",
      DEF: [
        { ALT: () => this.SUBRULE(this.select) },
        { ALT: () => this.SUBRULE(this.subquery) },
        { ALT: () => this.SUBRULE(this.streamed) },
      ],
    }),
  );

  streamed = this.RULE("streamed", (): Ast.Query => {
    const word = this.CONSUME(Streamer);
    this.CONSUME(T.Open);
    const query = this.OR<Ast.Query>([
      { IGNORE_AMBIGUITIES: true, GATE: () => !this.sees(1, Streamer), ALT: () => this.SUBRULE(this.query) },
      { ALT: () => selectAllFrom(this.SUBRULE(this.table)) },
    ]);
    this.CONSUME(T.Close);
    return { kind: "stream", at: placeOf(word), streamer: streamerOf(word), query };
  });

  select = this.RULE("select", (): Ast.Select => {
    const at = placeOf(this.CONSUME(K.SELECT));
    this.OPTION(() => this.CONSUME(K.ALL));
    const distinct = !!this.OPTION1(() => this.CONSUME(K.DISTINCT));
    const list = this.OR<Pick<Ast.Select, "items" | "streamer" | "distinct">>({
      ERR_MSG: "a column or a value",
      DEF: [
        { ALT: () => ({ items: this.SUBRULE(this.items) }) },
        {
          ALT: () => {
            const streamer = streamerOf(this.CONSUME(Streamer));
            this.CONSUME(T.Open);
            const within = !!this.OPTION2(() => this.CONSUME1(K.DISTINCT));
            const items = this.SUBRULE1(this.items);
            this.CONSUME(T.Close);
            return { streamer, distinct: distinct || within, items };
          },
        },
      ],
    });
    this.CONSUME(K.FROM);
    const from: Ast.Joined[] = [{ how: "inner", table: this.SUBRULE(this.table) }];
    this.MANY(() => from.push(this.SUBRULE(this.joined)));
    const where = this.OPTION4(() => (this.CONSUME(K.WHERE), this.SUBRULE(this.term)));
    const groupBy = this.OPTION5(() => (this.CONSUME(K.GROUP), this.CONSUME(K.BY), this.SUBRULE(this.terms)));
    const having = this.OPTION6(() => (this.CONSUME(K.HAVING), this.SUBRULE1(this.term)));
    return { kind: "select", at, distinct, ...list, from, where, groupBy, having };
  });

  items: Rule<Ast.Item[]> = this.RULE("items", () => this.commaSeparated(this.item));

  item: Rule<Ast.Item> = this.RULE("item", () =>
    this.OR<Ast.Item>({
      IGNORE_AMBIGUITIES: true,
      ERR_MSG: "a column or a value",
      DEF: [
        { ALT: () => ({ kind: "star", at: placeOf(this.CONSUME(T.Star)) }) },
        {
          GATE: () => this.sees(2, T.Dot) && this.sees(3, T.Star),
          ALT: () => {
            const table = this.SUBRULE(this.name);
            this.CONSUME(T.Dot);
            this.CONSUME1(T.Star);
            return { kind: "star", at: table.at, table };
          },
        },
        {
          ALT: () => ({
            kind: "term",
            term: this.SUBRULE(this.term),
            alias: this.OPTION(() => this.SUBRULE(this.alias)),
          }),
        },
      ],
    }),
  );

  alias = this.RULE("alias", (): Ast.Name => {
    const word = this.OR([
      { ALT: () => (this.CONSUME(K.AS), this.CONSUME(AnyWord)) },
      { ALT: () => this.CONSUME(BareAlias) },
    ]);
    return this.ACTION(() => nameOf(word));
  });

  joined: Rule<Ast.Joined> = this.RULE("joined", () =>
    this.OR<Ast.Joined>([
      { ALT: () => (this.CONSUME(T.Comma), { how: "inner", table: this.SUBRULE(this.table) }) },
      { ALT: () => (this.CONSUME(K.CROSS), this.CONSUME(K.JOIN), { how: "inner", table: this.SUBRULE1(this.table) }) },
      {
        ALT: () => {
          const left = this.OPTION(() => (this.CONSUME(K.LEFT), this.OPTION1(() => this.CONSUME(K.OUTER)), true));
          this.OPTION2({ GATE: () => !left, DEF: () => this.CONSUME(K.INNER) });
          this.CONSUME1(K.JOIN);
          return { how: left ? "left" : "inner", table: this.SUBRULE2(this.table), ...this.SUBRULE(this.pairing) };
        },
      },
    ]),
  );

  pairing = this.RULE("pairing", () =>
    this.OR<Pick<Ast.Joined, "on" | "using">>([
      { ALT: () => (this.CONSUME(K.ON), { on: this.SUBRULE(this.term) }) },
      {
        ALT: () => {
          this.CONSUME(K.USING);
          this.CONSUME(T.Open);
          const using = this.commaSeparated(this.name);
          this.CONSUME(T.Close);
          return { using };
        },
      },
    ]),
  );

  /** The papers put alias, window and sample in various orders, so any will do. */
  table: Rule<Ast.Table> = this.RULE("table", () => {
    const table = this.nested(() => this.SUBRULE(this.bareTable));
    const given: Pick<Ast.Table, "alias" | "window" | "samplePercent"> = {};
    this.MANY({
      GATE: () => (this.sees(1, T.Number) ? this.sees(2, T.Percent) : !(given.alias && this.sees(1, BareAlias, K.AS))),
      DEF: () => {
        const at = placeOf(this.LA(1));
        const more = this.OR<typeof given>([
          { ALT: () => ({ alias: this.SUBRULE(this.alias) }) },
          { ALT: () => ({ window: this.SUBRULE(this.bracketedWindow) }) },
          { ALT: () => ({ samplePercent: this.SUBRULE(this.sample) }) },
        ]);
        if (Object.keys(more)[0] in given) throw new CqlError("A source takes one window and one sample at most", at);
        Object.assign(given, more);
      },
    });
    return { ...table, ...given };
  });

  bareTable: Rule<Ast.Table> = this.RULE("bareTable", () => {
    const at = placeOf(this.LA(1));
    return this.OR<Ast.Table>({
      ERR_MSG: "a source",
      DEF: [
        { ALT: () => ({ kind: "query", at, query: this.SUBRULE(this.subquery) }) },
        { ALT: () => ({ kind: "query", at, query: this.SUBRULE(this.streamed) }) },
        { GATE: () => this.sees(2, T.Open), IGNORE_AMBIGUITIES: true, ALT: () => this.SUBRULE(this.tableOperator) },
        { ALT: () => ({ kind: "named", at, name: this.SUBRULE(this.name) }) },
      ],
    });
  });

  tableOperator = this.RULE("tableOperator", (): Ast.Table => {
    const name = this.SUBRULE(this.name);
    this.CONSUME(T.Open);
    const input = this.SUBRULE(this.table);
    const operands = this.OPTION(() => (this.CONSUME(T.Comma), this.SUBRULE(this.terms))) ?? [];
    this.CONSUME(T.Close);
    return { kind: "operator", at: name.at, name, input, operands };
  });

  sample: Rule<number> = this.RULE("sample", () => {
    const percent = this.OR([
      {
        ALT: () => {
          const amount = this.CONSUME(T.Number);
          this.CONSUME(T.Percent);
          this.CONSUME(K.SAMPLE);
          return amount;
        },
      },
      {
        ALT: () => {
          this.CONSUME1(K.SAMPLE);
          this.CONSUME(T.Open);
          const amount = this.CONSUME1(T.Number);
          this.OPTION(() => this.CONSUME1(T.Percent));
          this.CONSUME(T.Close);
          return amount;
        },
      },
    ]);
    return this.ACTION(() => percentOf(percent));
  });

  bracketedWindow: Rule<Ast.Window> = this.RULE("bracketedWindow", () => {
    const at = placeOf(this.CONSUME(T.OpenWindow));
    const window = this.SUBRULE(this.window);
    this.CONSUME(T.CloseWindow);
    return { ...window, at };
  });

  window: Rule<Ast.Window> = this.RULE("window", () => {
    const at = placeOf(this.LA(1));
    const unbounded = { ALT: (): Ast.Window => (this.CONSUME(K.UNBOUNDED), { kind: "unbounded", at }) };
    return this.OR<Ast.Window>([
      { ALT: () => (this.CONSUME(K.NOW), { kind: "now", at }) },
      { ALT: () => (this.CONSUME(K.RANGE), this.OR1([unbounded, { ALT: () => this.SUBRULE(this.range) }])) },
      {
        ALT: () => {
          const partition = this.OPTION(
            () => (this.CONSUME(K.PARTITION), this.CONSUME(K.BY), this.SUBRULE(this.terms)),
          );
          this.CONSUME(K.ROWS);
          return this.OR2<Ast.Window>([
            { ALT: () => (this.CONSUME1(K.UNBOUNDED), { kind: "unbounded", at }) },
            {
              ALT: () => {
                const rows = this.CONSUME(T.Number);
                return {
                  kind: "rows",
                  at,
                  count: this.ACTION(() => countOf(rows, "Rows", 1)),
                  partition: partition ?? [],
                };
              },
            },
          ]);
        },
      },
    ]);
  });

  range = this.RULE("range", (): Ast.Window => {
    const at = placeOf(this.LA(1));
    const ms = this.SUBRULE(this.length);
    return { kind: "range", at, ms, slideMs: this.OPTION(() => (this.CONSUME(K.SLIDE), this.SUBRULE1(this.length))) };
  });

  length: Rule<number> = this.RULE("length", () => {
    const [amount, unit] = [this.CONSUME(T.Number), this.CONSUME(Unit)];
    return this.ACTION(() => windowLengthOf(amount, unit));
  });

  orderings: Rule<Ast.Ordering[]> = this.RULE("orderings", () => this.commaSeparated(this.ordering));

  ordering: Rule<Ast.Ordering> = this.RULE("ordering", () => {
    const term = this.SUBRULE(this.term);
    const way = this.OPTION(() => this.OR([{ ALT: () => this.CONSUME(K.ASC) }, { ALT: () => this.CONSUME(K.DESC) }]));
    const nulls = this.OPTION1(() => {
      this.CONSUME(K.NULLS);
      return this.OR1([{ ALT: () => this.CONSUME(K.FIRST) }, { ALT: () => this.CONSUME(K.LAST) }]);
    });
    return { term, descending: way?.tokenType === K.DESC, nullsFirst: nulls?.tokenType === K.FIRST };
  });

  limit: Rule<Ast.Select["limit"]> = this.RULE("limit", () => {
    const at = placeOf(this.CONSUME(K.LIMIT));
    const count = this.CONSUME(T.Number);
    const offset = this.OPTION(() => (this.CONSUME(K.OFFSET), this.CONSUME1(T.Number)));
    return this.ACTION(() => ({
      at,
      count: countOf(count, "LIMIT", 0),
      offset: offset ? countOf(offset, "OFFSET", 0) : 0,
    }));
  });
}
