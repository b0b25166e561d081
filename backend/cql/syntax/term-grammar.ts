import { EmbeddedActionsParser, tokenMatcher, type IToken, type ParserMethod, type TokenType } from "chevrotain";
import { CqlError } from "../error.ts";
import { MOST } from "../limits.ts";
import type { Name, Query, Term } from "./ast.ts";
import { EXPECTATIONS } from "./complaints.ts";
import { durationOf, intervalOf, nameOf, numberOf, unquoted } from "./literals.ts";
import { AnyWord, Comparison, FreeWord, K, placeOf, Streamer, T, Unit, VOCABULARY } from "./tokens.ts";

type Rule<Result> = ParserMethod<[], Result>;

const operator = (token: IToken, name: string, ...operands: Term[]): Term => ({
  kind: "operator",
  at: placeOf(token),
  name,
  operands,
});

/**
 * The grammar of expressions, from the loosest operator to the tightest. It looks one token ahead, and further only
 * in a gate; of the alternatives that fit, the first is taken. That is what lets most keywords be names as well.
 */
export abstract class TermGrammar extends EmbeddedActionsParser {
  abstract query: Rule<Query>;
  #depth = 0;

  constructor() {
    super(VOCABULARY, { maxLookahead: 1, errorMessageProvider: EXPECTATIONS });
  }

  protected sees(ahead: number, ...types: TokenType[]): boolean {
    return types.some((type) => tokenMatcher(this.LA(ahead), type));
  }

  protected nested<Result>(parse: () => Result): Result {
    if (this.#depth >= MOST.nesting) {
      const message = `The query is nested more than ${MOST.nesting} deep`;
      throw new CqlError(message, placeOf(this.LA(0)), "Name its parts with WITH.");
    }
    this.#depth++;
    try {
      return parse();
    } finally {
      this.#depth--;
    }
  }

  protected commaSeparated<Result>(rule: Rule<Result>): Result[] {
    const results = [this.subrule(8, rule)];
    this.many(9, () => {
      this.consume(9, T.Comma);
      results.push(this.subrule(9, rule));
    });
    return results;
  }

  #seesSubquery = () => this.sees(2, K.SELECT, K.WITH, Streamer);

  /** A run of ANDs or ORs is one term, so that a long one is not a deep one. */
  #run(keyword: TokenType, operand: Rule<Term>): Term {
    const operands = [this.SUBRULE(operand)];
    this.MANY(() => {
      this.CONSUME(keyword);
      operands.push(this.SUBRULE1(operand));
    });
    return operands.length === 1 ? operands[0] : { kind: "operator", at: operands[0].at, name: keyword.name, operands };
  }

  #leftToRight(symbols: TokenType[], operand: Rule<Term>): Term {
    let term = this.SUBRULE(operand);
    this.MANY(() => {
      const symbol = this.OR(symbols.map((type) => ({ ALT: () => this.CONSUME(type) })));
      term = operator(symbol, symbol.image, term, this.SUBRULE1(operand));
    });
    return term;
  }

  name = this.RULE("name", (): Name => nameOf(this.CONSUME(FreeWord)));

  term: Rule<Term> = this.RULE("term", () => this.nested(() => this.#run(K.OR, this.conjunction)));

  terms: Rule<Term[]> = this.RULE("terms", () => this.commaSeparated(this.term));

  conjunction: Rule<Term> = this.RULE("conjunction", () => this.#run(K.AND, this.negation));

  negation: Rule<Term> = this.RULE("negation", () => {
    const nots: IToken[] = [];
    this.MANY(() => nots.push(this.CONSUME(K.NOT)));
    return nots.reduceRight((term, not) => operator(not, "NOT", term), this.SUBRULE(this.test));
  });

  test: Rule<Term> = this.RULE("test", () => {
    let term = this.SUBRULE(this.concatenation);
    this.OPTION(() => {
      term = this.OR([
        { ALT: () => this.SUBRULE(this.comparison, { ARGS: [term] }) },
        { ALT: () => this.SUBRULE(this.membership, { ARGS: [term] }) },
      ]);
    });
    this.OPTION1(() => (term = this.SUBRULE(this.identity, { ARGS: [term] })));
    return term;
  });

  comparison = this.RULE("comparison", (left: Term): Term => {
    const symbol = this.CONSUME(Comparison);
    return operator(symbol, symbol.image === "!=" ? "<>" : symbol.image, left, this.SUBRULE(this.concatenation));
  });

  membership = this.RULE("membership", (left: Term): Term => {
    const not = this.OPTION(() => this.CONSUME(K.NOT));
    const term = this.OR<Term>([
      {
        ALT: () => {
          const between = this.CONSUME(K.BETWEEN);
          const low = this.SUBRULE(this.concatenation);
          this.CONSUME(K.AND);
          return operator(between, "BETWEEN", left, low, this.SUBRULE1(this.concatenation));
        },
      },
      { ALT: () => operator(this.CONSUME(K.LIKE), "LIKE", left, this.SUBRULE2(this.concatenation)) },
      { ALT: () => operator(this.CONSUME(K.ILIKE), "ILIKE", left, this.SUBRULE3(this.concatenation)) },
      { ALT: () => this.SUBRULE(this.among, { ARGS: [left] }) },
    ]);
    return not ? operator(not, "NOT", term) : term;
  });

  among = this.RULE("among", (operand: Term): Term => {
    const at = placeOf(this.CONSUME(K.IN));
    return this.OR<Term>([
      { GATE: this.#seesSubquery, ALT: () => ({ kind: "in", at, operand, query: this.SUBRULE(this.subquery) }) },
      {
        ALT: () => {
          this.CONSUME(T.Open);
          const choices = this.SUBRULE(this.terms);
          this.CONSUME(T.Close);
          return { kind: "operator", at, name: "IN", operands: [operand].concat(choices) };
        },
      },
    ]);
  });

  identity = this.RULE("identity", (left: Term): Term => {
    const is = this.CONSUME(K.IS);
    const not = this.OPTION(() => this.CONSUME(K.NOT));
    const term = this.OR<Term>([
      { ALT: () => operator(this.CONSUME(K.NULL), "IS NULL", left) },
      { ALT: () => operator(is, "IS", left, this.SUBRULE(this.truth)) },
      {
        ALT: () => {
          this.CONSUME(K.DISTINCT);
          this.CONSUME(K.FROM);
          return operator(is, "NOT", operator(is, "IS", left, this.SUBRULE(this.concatenation)));
        },
      },
    ]);
    return not ? operator(not, "NOT", term) : term;
  });

  concatenation: Rule<Term> = this.RULE("concatenation", () => this.#leftToRight([T.Concatenate], this.sum));

  sum: Rule<Term> = this.RULE("sum", () => this.#leftToRight([T.Plus, T.Minus], this.product));

  product: Rule<Term> = this.RULE("product", () => this.#leftToRight([T.Star, T.Slash, T.Percent], this.signed));

  signed: Rule<Term> = this.RULE("signed", () => {
    const signs: IToken[] = [];
    this.MANY(() => signs.push(this.OR([{ ALT: () => this.CONSUME(T.Minus) }, { ALT: () => this.CONSUME(T.Plus) }])));
    return signs.reduceRight((term, sign) => operator(sign, sign.image, term), this.SUBRULE(this.value));
  });

  value: Rule<Term> = this.RULE("value", () =>
    this.OR<Term>({
      IGNORE_AMBIGUITIES: true,
      ERR_MSG: "a value",
      DEF: [
        { ALT: () => this.SUBRULE(this.literal) },
        { ALT: () => this.SUBRULE(this.choice) },
        { ALT: () => ({ kind: "exists", at: placeOf(this.CONSUME(K.EXISTS)), query: this.SUBRULE(this.subquery) }) },
        {
          GATE: this.#seesSubquery,
          ALT: () => ({ kind: "scalar", at: placeOf(this.LA(1)), query: this.SUBRULE1(this.subquery) }),
        },
        { ALT: () => this.SUBRULE(this.bracketed) },
        { GATE: () => this.sees(2, T.Text), ALT: () => this.SUBRULE(this.time) },
        { GATE: () => this.sees(2, T.Text, T.Number), ALT: () => this.SUBRULE(this.interval) },
        { GATE: () => this.sees(2, T.Open), ALT: () => this.SUBRULE(this.cast) },
        { GATE: () => this.sees(2, T.Open), ALT: () => this.SUBRULE(this.call) },
        { ALT: () => this.SUBRULE(this.column) },
      ],
    }),
  );

  truth: Rule<Term> = this.RULE("truth", () =>
    this.OR<Term>([
      { ALT: () => ({ kind: "literal", at: placeOf(this.CONSUME(K.TRUE)), value: true }) },
      { ALT: () => ({ kind: "literal", at: placeOf(this.CONSUME(K.FALSE)), value: false }) },
    ]),
  );

  literal: Rule<Term> = this.RULE("literal", () =>
    this.OR<Term>([
      { ALT: () => this.SUBRULE(this.truth) },
      { ALT: () => ({ kind: "literal", at: placeOf(this.CONSUME(K.NULL)), value: null }) },
      {
        ALT: () => {
          const text = this.CONSUME(T.Text);
          return { kind: "literal", at: placeOf(text), value: unquoted(text) };
        },
      },
      {
        ALT: () => {
          const amount = this.CONSUME(T.Number);
          const unit = this.OPTION(() => this.CONSUME(Unit));
          const value = this.ACTION(() => (unit ? durationOf(amount, unit) : numberOf(amount)));
          return { kind: "literal", at: placeOf(amount), value };
        },
      },
    ]),
  );

  time = this.RULE("time", (): Term => {
    this.OR([{ ALT: () => this.CONSUME(K.TIMESTAMP) }, { ALT: () => this.CONSUME(K.TIME) }]);
    const text = this.CONSUME(T.Text);
    return { kind: "time", at: placeOf(text), text: unquoted(text) };
  });

  interval = this.RULE("interval", (): Term => {
    const at = placeOf(this.CONSUME(K.INTERVAL));
    const amount = this.OR([{ ALT: () => this.CONSUME(T.Text) }, { ALT: () => this.CONSUME(T.Number) }]);
    const unit = this.OPTION(() => this.CONSUME(Unit));
    const text = amount.tokenType === T.Text ? amount : { ...amount, image: `'${amount.image}'` };
    return { kind: "literal", at, value: this.ACTION(() => intervalOf(text, unit)) };
  });

  bracketed: Rule<Term> = this.RULE("bracketed", () => {
    this.CONSUME(T.Open);
    const term = this.SUBRULE(this.term);
    this.CONSUME(T.Close);
    return term;
  });

  subquery: Rule<Query> = this.RULE("subquery", () => {
    this.CONSUME(T.Open);
    const query = this.SUBRULE(this.query);
    this.CONSUME(T.Close);
    return query;
  });

  choice = this.RULE("choice", (): Term => {
    const at = placeOf(this.CONSUME(K.CASE));
    const operand = this.OPTION(() => this.SUBRULE(this.term));
    const branches: { when: Term; then: Term }[] = [];
    this.AT_LEAST_ONE(() => {
      this.CONSUME(K.WHEN);
      const when = this.SUBRULE1(this.term);
      this.CONSUME(K.THEN);
      branches.push({ when, then: this.SUBRULE2(this.term) });
    });
    const otherwise = this.OPTION1(() => (this.CONSUME(K.ELSE), this.SUBRULE3(this.term)));
    this.CONSUME(K.END);
    return { kind: "case", at, operand, branches, otherwise };
  });

  cast = this.RULE("cast", (): Term => {
    const at = placeOf(this.CONSUME(K.CAST));
    this.CONSUME(T.Open);
    const operand = this.SUBRULE(this.term);
    this.CONSUME(K.AS);
    const type = this.SUBRULE(this.name);
    this.CONSUME(T.Close);
    return { kind: "cast", at, operand, type };
  });

  call = this.RULE("call", (): Term => {
    const name = this.SUBRULE(this.name);
    this.CONSUME(T.Open);
    const star = this.OPTION(() => this.CONSUME(T.Star));
    const distinct = this.OPTION1({ GATE: () => !star, DEF: () => this.CONSUME(K.DISTINCT) });
    const operands = this.OPTION2({ GATE: () => !star, DEF: () => this.SUBRULE(this.terms) }) ?? [];
    this.CONSUME(T.Close);
    return { kind: "call", at: name.at, name, operands, star: !!star, distinct: !!distinct };
  });

  column = this.RULE("column", (): Term => {
    const first = this.SUBRULE(this.name);
    const second = this.OPTION(() => (this.CONSUME(T.Dot), nameOf(this.CONSUME(AnyWord))));
    return { kind: "column", at: first.at, table: second && first, name: second ?? first };
  });
}
