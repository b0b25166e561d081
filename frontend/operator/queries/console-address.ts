import type { Query } from "../../../backend/protocol/queries.ts";
import { changeAddress, useUrlState } from "../shell/address.ts";
import { textOf } from "./query-text.ts";
import { sharedState } from "./shared-state.ts";

export const VIEWS = { table: "Table", chart: "Chart", map: "Map", plan: "Plan" };
export type View = keyof typeof VIEWS;

/** A server refuses a much longer address, and the page could then not be reloaded. */
const MOST_IN_ADDRESS = 6000;

/** A text that is too long for the address. */
const overlong = sharedState<string | undefined>(undefined);
/** What is in the editor, which outlasts the panel, and the query that it began as. */
export const draft = sharedState<{ text: string; editedFrom?: string }>({ text: "" });

export function showQuery(text: string, { view, standing }: { view?: View; standing?: string } = {}): void {
  const fits = new URLSearchParams({ text }).toString().length <= MOST_IN_ADDRESS;
  overlong.set(fits ? undefined : text);
  draft.set({ text, editedFrom: text });
  changeAddress({
    dock: "queries",
    "queries.text": fits ? text : undefined,
    "queries.id": standing,
    "queries.tab": undefined,
    ...(view && { "queries.view": view === "table" ? undefined : view }),
  });
}

export function showStanding(query: Query): void {
  showQuery(textOf(query), { view: "table", standing: query.id });
}

/** The query whose results are shown, and its id if it is a standing one. */
export function useShownQuery(): { text?: string; id?: string; view: View; inAddress: boolean } {
  const [[text], [id], [view = ""]] = [
    useUrlState("queries.text"),
    useUrlState("queries.id"),
    useUrlState("queries.view"),
  ];
  const long = overlong.use();
  return { text: text || long, id, view: Object.hasOwn(VIEWS, view) ? (view as View) : "table", inAddress: !!text };
}
