import { useRef, useState } from "preact/hooks";
import type { Place } from "../../../backend/protocol/places.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { useDesk, useOverlay } from "../desk.ts";
import { Icon, useRoadNames } from "../kit/index.ts";
import { counted } from "../wording.ts";
import { usePlaces } from "../use-places.ts";

const MOST_MATCHES = { roads: 6, all: 10 };
/** Fewer fit too many places to be of use. */
const LEAST_LETTERS = 3;

export function RoadFinder() {
  const { network, select, focus } = useDesk();
  const input = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState("");
  const [active, setActive] = useState(0);
  const [shown, show] = useState<Place>();
  const roads = useRoadNames(query)
    .fitting.slice(0, MOST_MATCHES.roads)
    .map((name) => ({ name, segments: network.roads.get(name) ?? [] }));
  const { places, searching, failure } = usePlaces(query.trim().length < LEAST_LETTERS ? "" : query.trim());
  const matches = [
    ...roads.map(({ name, segments }) => ({
      name: roadLabel(name),
      detail: counted(segments.length, "segment"),
      go() {
        select({ road: name });
        focus(network.boxOf(segments));
      },
    })),
    ...places
      .filter(({ kind }) => kind !== "street")
      .slice(0, MOST_MATCHES.all - roads.length)
      .map((place) => ({
        ...place,
        go() {
          show(place);
          focus(network.boxAround([place.position]));
        },
      })),
  ];
  useOverlay(
    () =>
      shown && {
        markers: [{ position: shown.position, text: "•", title: shown.name, onClick: () => show(undefined) }],
      },
    [shown],
  );

  const type = (text: string) => {
    setQuery(text);
    setActive(0);
    show(undefined);
  };
  const choose = ({ go }: { go: () => void }) => {
    type("");
    go();
  };
  const press = (event: KeyboardEvent) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (matches.length === 0) return;
    if (move) setActive((active + move + matches.length) % matches.length);
    else if (event.key === "Enter") choose(matches[active] ?? matches[0]);
    else return;
    event.preventDefault();
  };

  return (
    <div class="finder" role="search">
      <Icon name="search" />
      <input
        ref={input}
        id="finder"
        type="search"
        aria-label="Find a road or place"
        aria-controls="finder-matches"
        aria-activedescendant={matches.length > 0 ? `finder-match-${active}` : undefined}
        placeholder="Road or place"
        autocomplete="off"
        value={query}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onKeyDown={press}
      />
      {!query && <kbd aria-hidden="true">/</kbd>}
      <div class="matches" hidden={!query.trim()} onMouseDown={(event) => event.preventDefault()}>
        <ul id="finder-matches" role="listbox" aria-label="Matching roads and places" hidden={matches.length === 0}>
          {matches.map((match, index) => (
            <li
              key={index}
              id={`finder-match-${index}`}
              role="option"
              aria-selected={index === active}
              onClick={() => {
                choose(match);
                // A phone's keyboard would go on covering the map.
                input.current?.blur();
              }}
            >
              <span>{match.name}</span>
              <small>{match.detail}</small>
            </li>
          ))}
        </ul>
        {matches.length === 0 && (
          <p class="hint" role="status">
            {failure ? `${failure.title}.` : searching ? "Searching…" : "Nothing on this map is called that."}
          </p>
        )}
      </div>
    </div>
  );
}
