import { useMemo, useRef, useState } from "preact/hooks";
import type { Position } from "../../../backend/protocol/values.ts";
import type { Network } from "../../map/network.ts";
import type { Asking, Overlay, Pick } from "../desk.ts";
import { counted } from "../wording.ts";

/** What the user has been asked to show on the map, and has shown so far. */
export interface Question {
  prompt: string;
  progress?: string;
  sketch?: Overlay;
  pick: (pick: Pick) => void;
  /** Missing until there is enough for an answer. */
  finish?: () => void;
  undo?: () => void;
}

type Answering<Answer> = (show: (question: Question) => void, answer: (answer: Answer) => void) => void;

function segmentsQuestion(prompt: string, network: Network, picked: string[]): Answering<string[]> {
  return (show, answer) => {
    const showWith = (ids: string[]): void =>
      show({
        prompt,
        progress: counted(ids.length, "segment"),
        sketch: { segments: [{ ids, widthPx: 6 }] },
        pick({ segment }) {
          if (segment === undefined) return;
          const id = network.ids[segment];
          showWith(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
        },
        ...(ids.length > 0 && { finish: () => answer(ids), undo: () => showWith(ids.slice(0, -1)) }),
      });
    showWith(picked);
  };
}

function polygonQuestion(prompt: string): Answering<Position[]> {
  return (show, answer) => {
    const showWith = (ring: Position[]): void =>
      show({
        prompt,
        progress: counted(ring.length, "corner"),
        sketch: { polygons: ring.length > 1 ? [{ ring }] : [], markers: ring.map((position) => ({ position })) },
        pick: ({ position }) => showWith([...ring, position]),
        finish: ring.length > 2 ? () => answer([...ring, ring[0]]) : undefined,
        undo: ring.length > 0 ? () => showWith(ring.slice(0, -1)) : undefined,
      });
    showWith([]);
  };
}

export function useQuestion(network: Network): [Question | undefined, Asking] {
  const [question, show] = useState<Question>();
  const giveUp = useRef<(() => void) | undefined>(undefined);

  const asking = useMemo<Asking>(() => {
    const ask = <Answer>(begin: Answering<Answer>) =>
      new Promise<Answer | undefined>((resolve) => {
        const end = (answer?: Answer) => {
          giveUp.current = undefined;
          show(undefined);
          resolve(answer);
        };
        giveUp.current?.();
        giveUp.current = end;
        begin(show, end);
      });
    return {
      point: (prompt) => ask<Pick>((shown, pick) => shown({ prompt, pick })),
      segments: (prompt, picked = []) => ask(segmentsQuestion(prompt, network, picked)),
      polygon: (prompt) => ask(polygonQuestion(prompt)),
      cancel: () => giveUp.current?.(),
    };
  }, [network]);

  return [question, asking];
}
