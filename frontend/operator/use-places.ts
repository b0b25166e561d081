import { useEffect, useState } from "preact/hooks";
import type { Place, Places } from "../../backend/protocol/places.ts";
import { withQuery, type Failure } from "../api/requests.ts";
import { useAnswer } from "../api/use-answer.ts";
import { useSettled } from "./use-settled.ts";

const AGAIN_MS = 1000;

export interface FoundPlaces {
  places: Place[];
  /** More may come: the server has not answered, or knows only streets until it has read the map's places. */
  searching: boolean;
  failure?: Failure;
}

/** The streets, addresses and places that fit what is being typed. */
export function usePlaces(typed: string): FoundPlaces {
  const pathOf = (q: string) => (q ? withQuery("/v1/places", { q: q.slice(0, 200) }) : undefined);
  const [partial, setPartial] = useState(false);
  const { answer, path, failure } = useAnswer<Places>(pathOf(useSettled(typed)), {
    everyMs: partial ? AGAIN_MS : undefined,
  });
  useEffect(() => setPartial(Boolean(answer?.partial)), [answer]);

  if (!typed) return { places: [], searching: false };
  if (!answer || path !== pathOf(typed)) return { places: [], searching: !failure, failure };
  return { places: answer.places, searching: answer.partial === true };
}
