import { useEffect, useState } from "preact/hooks";
import type { Place, Places } from "../../../backend/protocol/places.ts";
import { withQuery } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";

const SETTLE_MS = 250;
const LEAST_LETTERS = 3;
/** Until the server has read the map's places, it knows only streets. */
const AGAIN_MS = 1000;

/** The places and addresses that fit what is being typed. `undefined` while they are being looked for. */
export function usePlaces(typed: string): Place[] | undefined {
  const [sought, setSought] = useState("");
  const [partial, setPartial] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setSought, SETTLE_MS, typed);
    return () => clearTimeout(timer);
  }, [typed]);
  const pathOf = (q: string) =>
    q.length < LEAST_LETTERS ? undefined : withQuery("/v1/places", { q: q.slice(0, 200) });
  const { answer, path, failure } = useAnswer<Places>(pathOf(sought), { everyMs: partial ? AGAIN_MS : undefined });
  useEffect(() => setPartial(Boolean(answer?.partial)), [answer]);
  if (pathOf(typed) === undefined || failure) return [];
  return path === pathOf(typed) && !answer?.partial
    ? answer?.places.filter(({ kind }) => kind !== "street")
    : undefined;
}
