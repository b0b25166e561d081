/** A spreadsheet makes 7 or 7.0 of the id 007, and people vary case and spacing. */
const loosely = (id: string) =>
  id
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/^'?0*(\d+?)([.,]0{1,2})?$/, "$1");

/** Finds the id that a cell means: the very same, or else the only one that differs from it in such ways. */
export function idFinder(ids: readonly string[]): (text: string) => string | undefined {
  const exact = new Set(ids);
  const near = new Map<string, string | undefined>();
  for (const id of exact) near.set(loosely(id), near.has(loosely(id)) ? undefined : id);
  return (text) => (exact.has(text) ? text : near.get(loosely(text)));
}
