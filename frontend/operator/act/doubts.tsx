import { useState } from "preact/hooks";
import type { Rejection } from "../../../backend/protocol/imports.ts";
import type { Place, Places } from "../../../backend/protocol/places.ts";
import type { Position } from "../../../backend/protocol/values.ts";
import { get, post } from "../../api/requests.ts";
import { useDesk } from "../desk.ts";
import { Button, Failed } from "../kit/index.ts";
import { figure } from "../wording.ts";
import { useActOverlay } from "./use-act-overlay.ts";
import { useAction } from "./use-action.ts";
import { useMapQuestion } from "./use-map-question.ts";

const AT_A_TIME = 10;
const MOST_FOUND = 5;
const MOST_ROWS = 4;

/** An address that was not found for sure, with the rows that have it. */
export interface Doubt {
  address: string;
  candidates: Place[];
  rows: number[];
}

export function doubtsIn(rejections: Rejection[]): Doubt[] {
  const doubts = new Map<string, Doubt>();
  for (const { address, candidates = [], row } of rejections) {
    if (address === undefined) continue;
    if (!doubts.get(address)?.rows.push(row)) doubts.set(address, { address, candidates, rows: [row] });
  }
  return [...doubts.values()];
}

interface QuestionProps {
  doubt: Doubt;
  onShow: (places: Place[]) => void;
  onSettled: () => void;
}

function Question({ doubt: { address, candidates, rows }, onShow, onSettled }: QuestionProps) {
  const { busy, failure, run } = useAction();
  const { button, put } = useMapQuestion();
  const [found, setFound] = useState<Place[]>();
  const places = found ?? candidates;
  const settle = (position: Position) =>
    run("settle", () => post("/v1/addresses", { address, position }).then(onSettled));
  function search(event: SubmitEvent) {
    event.preventDefault();
    const q = new FormData(event.target as HTMLFormElement).get("q") as string;
    run("search", async () => {
      const answer = await get<Places>(`/v1/places?${new URLSearchParams({ q, limit: String(MOST_FOUND) })}`);
      setFound(answer.places);
      onShow(answer.places);
    });
  }

  return (
    <li class="doubt">
      <p>
        <b>{address}</b>{" "}
        <small>
          {rows.length > 1 ? "rows" : "row"} {rows.slice(0, MOST_ROWS).join(", ")}
          {rows.length > MOST_ROWS && "…"}
        </small>
      </p>
      {places.length === 0 && <p class="hint">Nothing on the map has such a name.</p>}
      {places.map(({ name, detail, position }, index) => (
        <button
          key={String(position)}
          type="button"
          class="candidate"
          disabled={Boolean(busy)}
          onClick={() => settle(position)}
        >
          <span class="candidate-number">{index + 1}</span>
          <span>
            {name} {detail && <small>{detail}</small>}
          </span>
        </button>
      ))}
      <form onSubmit={search}>
        <input
          name="q"
          type="search"
          required
          maxLength={200}
          placeholder="Another name"
          aria-label={`Search for ${address}`}
        />
        <Button type="submit">Search</Button>
      </form>
      <div class="row" ref={button}>
        {places.length > 0 && <Button onClick={() => onShow(places)}>Show on the map</Button>}
        <Button
          onClick={() =>
            put(
              (ask) => ask.point(`Click where ${address} is`),
              ({ position }) => settle(position),
            )
          }
        >
          Point it out
        </Button>
      </div>
      {failure && <Failed failure={failure} />}
    </li>
  );
}

/** Asks which place each address means. The answers are remembered, and `onSettled` is told whether that was the last. */
export function Doubts({ doubts, onSettled }: { doubts: Doubt[]; onSettled: (all: boolean) => void }) {
  const { focus, network } = useDesk();
  const [settled, setSettled] = useState<string[]>([]);
  const [shown, setShown] = useState<Place[]>([]);
  const open = doubts.filter(({ address }) => !settled.includes(address));
  useActOverlay(
    () => ({
      markers: shown.map(({ position, name }, index) => ({ position, title: name, text: String(index + 1) })),
    }),
    [shown],
  );
  function show(places: Place[]) {
    setShown(places);
    if (places.length > 0) focus(network.boxAround(places.map(({ position }) => position)));
  }
  function settle({ address }: Doubt) {
    setSettled((before) => [...before, address]);
    setShown([]);
    onSettled(open.length === 1);
  }

  return (
    <section class="doubts" aria-label="Addresses to correct">
      <h4>
        {figure(open.length)} {open.length === 1 ? "address" : "addresses"} to correct
      </h4>
      <p class="hint">Choose the place that is meant. It is remembered for later sheets.</p>
      <ul>
        {open.slice(0, AT_A_TIME).map((doubt) => (
          <Question key={doubt.address} doubt={doubt} onShow={show} onSettled={() => settle(doubt)} />
        ))}
      </ul>
    </section>
  );
}
