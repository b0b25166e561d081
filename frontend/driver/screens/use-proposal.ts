import { useMemo, useState } from "preact/hooks";
import type { Places } from "../../../backend/protocol/places.ts";
import type { IntentBody, Policy, Routes } from "../../../backend/protocol/trips.ts";
import { withQuery } from "../../api/requests.ts";
import { useReply } from "../device/use-reply.ts";
import type { Spot } from "../drive/recents.ts";
import { locale } from "../wording/phone-locale.ts";

const ALTERNATIVES = 2;
/** An address further than this from a tap is not what was meant. */
const NAMED_WITHIN_M = 150;

export type When = { kind: "now" } | { kind: "departAt" | "arriveBy"; at: number };

/** What the driver has asked for, and not yet booked. */
export interface Wish {
  /** Without it, the start is where the vehicle is. */
  start?: Spot;
  destination: Spot;
  when: When;
  policy: Policy;
}

function useNamed(spot: Spot | undefined): Spot | undefined {
  const path = spot && !spot.name ? withQuery("/v1/places", { at: spot.position.join() }) : undefined;
  const { answer, loading } = useReply<Places>(path);
  const place = loading ? undefined : answer?.places.find(({ distanceM = 0 }) => distanceM <= NAMED_WITHIN_M);
  return spot && place ? { ...spot, name: place.name, detail: place.detail } : spot;
}

/** The routes for a wish, and the one that is chosen. `here` is read when the wish or its `source` changes. */
export function useProposal(wish: Wish | undefined, here: Pick<IntentBody, "start" | "heading">, source: string) {
  const intent = useMemo((): IntentBody | undefined => {
    if (!wish) return undefined;
    const { start, destination, when, policy } = wish;
    return {
      ...(start ? { start: start.position } : here),
      destination: destination.position,
      policy,
      language: locale.tag,
      ...(when.kind !== "now" && { [when.kind]: when.at }),
    };
  }, [wish, source]);
  const reply = useReply<Routes>(intent && "/v1/routes", { ...intent, alternatives: ALTERNATIVES });
  const routes = reply.loading ? undefined : reply.answer?.routes;
  const [choice, setChoice] = useState({ routes, index: 0 });
  return {
    intent,
    reply,
    routes,
    chosen: choice.routes === routes ? choice.index : 0,
    choose: (index: number) => setChoice({ routes, index }),
    start: useNamed(wish?.start),
    destination: useNamed(wish?.destination),
  };
}

export type Proposal = ReturnType<typeof useProposal>;
