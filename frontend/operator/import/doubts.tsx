import { useEffect, useState } from "preact/hooks";
import type { Rejection } from "../../../backend/protocol/imports.ts";
import type { Place, Places } from "../../../backend/protocol/places.ts";
import { get, post } from "../../api/requests.ts";
import { useDesk } from "../desk.ts";
import { Button, Failed, IconButton } from "../kit/index.ts";
import { counted, distance, figure } from "../wording.ts";
import { useActOverlay } from "../act/use-act-overlay.ts";
import { useAction } from "../use-action.ts";
import { useMapQuestion } from "../act/use-map-question.ts";

const AT_A_TIME = 10;
const MOST_FOUND = 5;
const MOST_ROWS = 4;

/** An address that was not found for sure, with the rows that have it. */
export interface Doubt {
  address: string;
  candidates: Place[];
  rows: number[];
  /** The first candidate is the likely one, on every round that has the address. */
  suggested: boolean;
}

export function doubtsIn(rejections: Rejection[]): Doubt[] {
  const doubts = new Map<string, Doubt>();
  for (const { address, candidates = [], row, suggested = false } of rejections) {
    if (address === undefined) continue;
    const doubt = doubts.get(address) ?? { address, candidates, rows: [], suggested };
    doubt.rows.push(row);
    doubt.suggested &&= suggested && String(candidates[0].position) === String(doubt.candidates[0].position);
    doubts.set(address, doubt);
  }
  return [...doubts.values()];
}

type Spot = Pick<Place, "position" | "radiusM">;

const correct = (address: string, { position, radiusM }: Spot) => post("/v1/addresses", { address, position, radiusM });

function Described({ place: { name, detail, distanceM } }: { place: Place }) {
  const away = distanceM !== undefined && `${distance(distanceM)} from its round`;
  return (
    <span>
      {name} <small>{[detail, away].filter(Boolean).join(" · ")}</small>
    </span>
  );
}

interface SuggestionProps {
  doubts: Doubt[];
  onRefused: (doubt: Doubt) => void;
  onSettled: (doubts: Doubt[]) => void;
}

function Suggestions({ doubts, onRefused, onSettled }: SuggestionProps) {
  const { busy, failure, run } = useAction();
  async function accept() {
    for (let first = 0; first < doubts.length; first += AT_A_TIME) {
      const some = doubts.slice(first, first + AT_A_TIME);
      await Promise.all(some.map(({ address, candidates }) => correct(address, candidates[0])));
    }
    onSettled(doubts);
  }
  return (
    <>
      <p class="hint">For these, only one place has such a name and lies near the rest of the round.</p>
      <ul class="suggestions" aria-label="Suggestions" tabIndex={0}>
        {doubts.map((doubt) => (
          <li key={doubt.address}>
            <p>
              <b>{doubt.address}</b>
              <Described place={doubt.candidates[0]} />
            </p>
            <IconButton
              icon="edit"
              label={`Choose another place for ${doubt.address}`}
              onClick={() => onRefused(doubt)}
            />
          </li>
        ))}
      </ul>
      {failure && <Failed failure={failure} />}
      <Button kind="primary" busy={Boolean(busy)} onClick={() => run("accept", accept)}>
        Accept {counted(doubts.length, "suggestion")}
      </Button>
    </>
  );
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
  const settle = (spot: Spot) => run("settle", () => correct(address, spot).then(onSettled));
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
      {places.map((place, index) => (
        <button
          key={`${place.name} ${String(place.position)}`}
          type="button"
          class="candidate"
          disabled={Boolean(busy)}
          onClick={() => settle(place)}
        >
          <span class="candidate-number">{index + 1}</span>
          <Described place={place} />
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
              ({ position }) => settle({ position }),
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
  const [refused, setRefused] = useState<string[]>([]);
  const open = doubts.filter(({ address }) => !settled.includes(address));
  const suggested = open.filter(({ address, suggested }) => suggested && !refused.includes(address));
  const asked = [
    ...refused.flatMap((address) => open.find((doubt) => doubt.address === address) ?? []),
    ...open.filter((doubt) => !doubt.suggested),
  ];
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
  function settle(some: Doubt[]) {
    setSettled((before) => [...before, ...some.map(({ address }) => address)]);
    setShown([]);
  }
  useEffect(() => void (settled.length > 0 && onSettled(open.length === 0)), [settled]);

  return (
    <section class="doubts" aria-label="Addresses to correct">
      <h4>
        {figure(open.length)} {open.length === 1 ? "address" : "addresses"} to correct
      </h4>
      {suggested.length > 0 && (
        <Suggestions
          doubts={suggested}
          onRefused={({ address }) => setRefused([address, ...refused])}
          onSettled={settle}
        />
      )}
      {asked.length > 0 && <p class="hint">Choose the place that is meant. It is remembered for later sheets.</p>}
      <ul>
        {asked.slice(0, AT_A_TIME).map((doubt) => (
          <Question key={doubt.address} doubt={doubt} onShow={show} onSettled={() => settle([doubt])} />
        ))}
      </ul>
      {asked.length > AT_A_TIME && (
        <p class="hint">{figure(asked.length - AT_A_TIME)} more follow as these are settled.</p>
      )}
    </section>
  );
}
