/** Bounds on a query, far above what a person writes, that keep compiling it quick and within the stack. */
export const MOST = {
  characters: 100_000,
  /** Brackets, CASEs and subqueries within one another. */
  nesting: 40,
  /** Operators applied to one another's results. */
  expressionDepth: 200,
  /** SELECTs and items in FROM, once every use of a view is written out. */
  relations: 200,
  /** Terms of expressions, counted likewise. */
  terms: 50_000,
  /** In one SELECT, those that `*` stands for included. */
  columns: 500,
  /** Counted once for each way that leads to them, which is how a plan is walked. */
  boxes: 5_000,
  /** Of a text that a query puts together. */
  textLength: 100_000,
} as const;
