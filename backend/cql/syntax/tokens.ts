import { createToken, Lexer, type IToken, type TokenType } from "chevrotain";
import { CqlError, type Place } from "../error.ts";

const category = (name: string, label: string, categories: TokenType[] = []) =>
  createToken({ name, label, categories, pattern: Lexer.NA });

/** After a dot or AS, any word is a name. */
export const AnyWord = category("AnyWord", "a name");
/** Where a value or a source is due, only the reserved words are not. */
export const FreeWord = category("FreeWord", "a name", [AnyWord]);
/** An alias without AS cannot be a word that might go on with the clause. */
export const BareAlias = category("BareAlias", "a name", [FreeWord]);
export const Unit = category("Unit", "a unit of time", [BareAlias]);
export const Streamer = category("Streamer", "ISTREAM", [AnyWord]);
export const Comparison = category("Comparison", "a comparison");

function keywords<Word extends string>(within: TokenType, words: readonly Word[]): Record<Word, TokenType> {
  return Object.fromEntries(words.map((word) => [word, category(word, word, [within])])) as Record<Word, TokenType>;
}

// prettier-ignore
export const K = {
  ...keywords(AnyWord, [
    "SELECT", "DISTINCT", "ALL", "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "BY", "UNION", "EXCEPT", "INTERSECT",
    "WITH", "AS", "JOIN", "ON", "AND", "OR", "NOT", "IN", "IS", "BETWEEN", "LIKE", "ILIKE", "EXISTS", "CASE", "WHEN",
    "THEN", "ELSE", "NULL", "TRUE", "FALSE",
  ]),
  ...keywords(FreeWord, [
    "END", "LIMIT", "OFFSET", "INNER", "LEFT", "RIGHT", "FULL", "OUTER", "CROSS", "NATURAL", "USING", "SAMPLE",
  ]),
  ...keywords(BareAlias, [
    "EXPLAIN", "ASC", "DESC", "NULLS", "FIRST", "LAST", "RANGE", "SLIDE", "NOW", "ROWS", "UNBOUNDED", "PARTITION",
    "INTERVAL", "TIMESTAMP", "TIME", "CAST",
  ]),
};

export const UNIT_MS = new Map(
  (
    [
      [1, "ms millisecond milliseconds"],
      [1000, "s sec secs second seconds"],
      [60_000, "min mins minute minutes"],
      [3_600_000, "h hour hours"],
      [86_400_000, "day days"],
      [604_800_000, "week weeks"],
    ] as const
  ).flatMap(([ms, words]) => words.split(" ").map((word) => [word, ms] as const)),
);

const WORDS = new Map<string, TokenType>([
  ...Object.entries(K).map(([word, type]) => [word.toLowerCase(), type] as const),
  ...[...UNIT_MS.keys()].map((word) => [word, Unit] as const),
  ...["istream", "dstream", "rstream"].map((word) => [word, Streamer] as const),
]);

/** Chevrotain cannot analyse a pattern with Unicode classes, so it is given such a one as a function. */
function matching(pattern: RegExp) {
  const exec = (text: string, offset: number) => {
    pattern.lastIndex = offset;
    return pattern.exec(text);
  };
  return { pattern: exec, line_breaks: true };
}

const symbol = (name: string, text: string) => createToken({ name, label: `"${text}"`, pattern: text });

export const T = {
  Blank: createToken({ name: "Blank", group: Lexer.SKIPPED, ...matching(/[\s\u200b]+|--[^\r\n]*|\/\*[^]*?\*\//y) }),
  OpenComment: symbol("OpenComment", "/*"),
  Number: createToken({ name: "Number", label: "a number", pattern: /(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?/ }),
  Text: createToken({ name: "Text", label: "a text", ...matching(/'[^']*(?:''[^']*)*'/y) }),
  Quoted: createToken({ name: "Quoted", categories: BareAlias, ...matching(/"[^"]*(?:""[^"]*)*"|`[^`]+`/y) }),
  Word: createToken({ name: "Word", categories: BareAlias, ...matching(/[\p{L}_][\p{L}\p{M}\p{N}_]*/uy) }),
  Equals: createToken({ name: "Equals", pattern: "=", categories: Comparison }),
  Unequal: createToken({ name: "Unequal", pattern: /<>|!=|<=|>=|<|>/, categories: Comparison }),
  Concatenate: symbol("Concatenate", "||"),
  Plus: symbol("Plus", "+"),
  Minus: symbol("Minus", "-"),
  Star: symbol("Star", "*"),
  Slash: symbol("Slash", "/"),
  Percent: symbol("Percent", "%"),
  Open: symbol("Open", "("),
  Close: symbol("Close", ")"),
  OpenWindow: symbol("OpenWindow", "["),
  CloseWindow: symbol("CloseWindow", "]"),
  Comma: symbol("Comma", ","),
  Dot: symbol("Dot", "."),
  Semicolon: symbol("Semicolon", ";"),
};

export const VOCABULARY = [
  ...Object.values(T),
  ...Object.values(K),
  ...[AnyWord, FreeWord, BareAlias, Unit, Streamer, Comparison],
];

const lexer = new Lexer(VOCABULARY, { recoveryEnabled: false });

export function placeOf(token: IToken): Place {
  return { line: token.startLine ?? 1, column: token.startColumn ?? 1 };
}

function strayCharacter(character: string, at: Place): CqlError {
  if (character === "'") {
    return new CqlError("This text is never closed", at, "End it with ', and write a ' within it twice: 'O''Neil'.");
  }
  if ('"`'.includes(character)) return new CqlError("This name is never closed", at, `End it with ${character}.`);
  const advice: [characters: string, suggestion: string][] = [
    ["‘’‚“”„«»´", "Write text between straight single quotes, as in 'Main Street'."],
    ["–—−", "Write a minus as -."],
    ["≤≥≠", "Write <=, >= or <>."],
    ["&|!", "Write AND, OR or NOT."],
    ["#", "A comment begins with --."],
    [":", "Write a time as TIMESTAMP '2026-03-02T08:30:00Z', and a conversion as CAST(x AS number)."],
    ["^", "Write power(x, y)."],
  ];
  const suggestion = advice.find(([characters]) => characters.includes(character))?.[1];
  return new CqlError(`The character ${JSON.stringify(character)} has no meaning here`, at, suggestion);
}

export function tokenize(text: string): IToken[] {
  const { tokens, errors } = lexer.tokenize(text);
  for (const token of tokens) {
    if (token.tokenType === T.OpenComment) {
      throw new CqlError("This comment is never closed", placeOf(token), "End it with */.");
    }
    const keyword = token.tokenType === T.Word && WORDS.get(token.image.toLowerCase());
    if (keyword) Object.assign(token, { tokenType: keyword, tokenTypeIdx: keyword.tokenTypeIdx });
  }
  if (errors.length === 0) return tokens;
  const { offset, line = 1, column = 1 } = errors[0];
  throw strayCharacter(String.fromCodePoint(text.codePointAt(offset)!), { line, column });
}

/** Whether a function of this name could not be called. */
export function isReserved(word: string): boolean {
  const type = WORDS.get(word.toLowerCase());
  return !!type && (type === K.CAST || type.CATEGORIES![0] === AnyWord);
}
