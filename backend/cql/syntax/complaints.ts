/** Turns the place where the grammar got stuck into words. */
import {
  EOF,
  tokenLabel,
  tokenMatcher,
  type IParserErrorMessageProvider,
  type IToken,
  type TokenType,
} from "chevrotain";
import { BEGINNING, CqlError } from "../error.ts";
import { didYouMean, shortened } from "../names.ts";
import { AnyWord, BareAlias, FreeWord, K, placeOf, T, UNIT_MS } from "./tokens.ts";

const oneOf = (paths: TokenType[][]) => [...new Set(paths.map(([first]) => tokenLabel(first)))].join(" or ");

/** Each message is only what was expected; `complaintAbout` makes the sentence. */
export const EXPECTATIONS: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected }) => tokenLabel(expected),
  buildNotAllInputParsedMessage: () => "the end of the query",
  buildNoViableAltMessage: (stuck) => stuck.customUserDescription || oneOf(stuck.expectedPathsPerAlt.flat()),
  buildEarlyExitMessage: (stuck) => oneOf(stuck.expectedIterationPaths),
};

const CLAUSES = "SELECT FROM WHERE GROUP HAVING ORDER LIMIT JOIN UNION EXCEPT DISTINCT BETWEEN LIKE AND".split(" ");
const CLAUSE_ORDER = "The clauses go in this order: SELECT, FROM, WHERE, GROUP BY, HAVING, ORDER BY, LIMIT.";
const WINDOWS = "A window is such as [Range 5 minutes], [Range 1 hour Slide 5 minutes], [Rows 10] or [Now].";

function adviceOn(expected: string, found: IToken, before: readonly IToken[]): string | undefined {
  const is = (token: IToken | undefined, ...types: TokenType[]) =>
    !!token && types.some((type) => tokenMatcher(token, type));
  const slip = (token: IToken | undefined, words: string[]) =>
    is(token, T.Word) && token!.image.length > 2 ? didYouMean(token!.image, words) : undefined;
  const [last, lastButOne] = [before.at(-1), before.at(-2)];
  const count = (type: TokenType) => before.filter((token) => is(token, type)).length;

  if (/^(insert|update|delete|create|drop|alter)$/i.test(found.image) && !last)
    return "A query only reads. Begin with SELECT.";
  if (is(last, T.Semicolon)) return "Send one query at a time.";
  if (expected === "a unit of time") {
    return slip(found, [...UNIT_MS.keys()]) ?? "The units are milliseconds, seconds, minutes, hours, days and weeks.";
  }
  if (count(T.OpenWindow) > count(T.CloseWindow))
    return slip(found, ["Range", "Slide", "Rows", "Partition", "Unbounded"]) ?? WINDOWS;
  if ([found, last].some((token) => is(token, K.RANGE, K.ROWS, K.PARTITION)) || is(found, T.OpenWindow)) {
    return "A window follows its stream in FROM, in square brackets: reports [Range 5 minutes].";
  }
  if (is(found, K.RIGHT, K.FULL))
    return "Swap the two sides and write LEFT JOIN; for both sides, take the UNION of the two.";
  if (is(found, K.NATURAL)) return "Name the columns: JOIN … USING (column).";
  if (is(found, T.Equals) && is(last, T.Equals)) return "Write a single =.";
  if (is(last, T.Comma) && is(found, K.FROM, K.WHERE, K.HAVING, T.Close, EOF)) return "Remove the comma before it.";
  if (is(last, T.Text) && is(found, AnyWord) && found.startOffset === last!.endOffset! + 1) {
    return "Write a ' within a text twice: 'O''Neil'.";
  }
  if (/^top$/i.test(last?.image ?? "")) return "Write ORDER BY … LIMIT n at the end.";
  if (/^over$/i.test(last?.image ?? "")) return `Put a window on the stream in FROM. ${WINDOWS}`;
  // A misspelt keyword is first taken for an alias, so the grammar gets stuck a token or two later.
  const keywords = [...expected.split(" or ").filter((word) => /^[A-Z]+$/.test(word)), ...CLAUSES];
  const misspelt = slip(found, keywords) ?? slip(last, keywords) ?? slip(lastButOne, ["DISTINCT"]);
  if (misspelt) return misspelt;
  if (expected.startsWith("ON")) return "Say which rows belong together with ON, or write CROSS JOIN for all pairs.";
  if (expected === '")"' && is(found, EOF)) return "A bracket is still open.";
  if (expected === "FROM" && is(found, EOF, T.Semicolon)) return "Say what to read, as in FROM occupancy.";
  if (expected === "FROM" && is(found, BareAlias)) return "Put commas between the columns.";
  if (expected.startsWith("a ") && is(found, AnyWord) && !is(found, FreeWord)) {
    return `If ${found.image} is a name, write it in double quotes: "${found.image}".`;
  }
  if (is(found, K.WHERE, K.GROUP, K.HAVING, K.ORDER, K.LIMIT, K.OFFSET, K.JOIN)) return CLAUSE_ORDER;
  if (is(found, BareAlias) && is(last, T.Word))
    return "Text goes in single quotes, and a name with spaces in double quotes.";
  return undefined;
}

export function complaintAbout(expected: string, found: IToken, tokens: readonly IToken[]): CqlError {
  const last = tokens.at(-1);
  if (!last) return new CqlError("The query is empty", BEGINNING, "Try SELECT count(*) FROM occupancy.");
  if (found.tokenType === EOF) {
    const end = { line: last.endLine!, column: last.endColumn! + 1 };
    return new CqlError(`Expected ${expected}, but the query ends here`, end, adviceOn(expected, found, tokens));
  }
  const advice = adviceOn(expected, found, tokens.slice(0, tokens.indexOf(found)));
  return new CqlError(`Expected ${expected}, but found ${shortened(found.image)}`, placeOf(found), advice);
}
