import { useMemo, useState } from "preact/hooks";
import { useDesk } from "../desk.ts";
import { Icon } from "../kit/index.ts";
import { counted, plain } from "../wording.ts";

const MOST_MATCHES = 8;

export function RoadFinder() {
  const { network, select, focus } = useDesk();
  const [query, setQuery] = useState("");
  const [active, setActive] = useState(0);
  const roads = useMemo(
    () => [...network.roads].map(([name, segments]) => ({ name, segments, key: plain(name) })),
    [network],
  );
  const sought = plain(query.trim());
  const matches = useMemo(() => {
    const found = sought ? roads.filter(({ key }) => key.includes(sought)) : [];
    found.sort((a, b) => a.key.indexOf(sought) - b.key.indexOf(sought) || a.key.length - b.key.length);
    return found.slice(0, MOST_MATCHES);
  }, [roads, sought]);

  const type = (text: string) => {
    setQuery(text);
    setActive(0);
  };
  const choose = ({ name, segments }: (typeof roads)[number]) => {
    type("");
    select({ road: name });
    focus(network.boxOf(segments));
  };
  const press = (event: KeyboardEvent) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (matches.length === 0) return;
    if (move) setActive((active + move + matches.length) % matches.length);
    else if (event.key === "Enter") choose(matches[active]);
    else return;
    event.preventDefault();
  };

  return (
    <div class="finder" role="search">
      <Icon name="search" />
      <input
        id="finder"
        type="search"
        aria-label="Find a road"
        aria-controls="finder-matches"
        aria-activedescendant={matches.length > 0 ? `finder-match-${active}` : undefined}
        placeholder="Find a road"
        autocomplete="off"
        value={query}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onKeyDown={press}
      />
      {!query && <kbd aria-hidden="true">/</kbd>}
      <div class="matches" hidden={!sought} onMouseDown={(event) => event.preventDefault()}>
        <ul id="finder-matches" role="listbox" aria-label="Matching roads" hidden={matches.length === 0}>
          {matches.map((road, index) => (
            <li
              key={road.name}
              id={`finder-match-${index}`}
              role="option"
              aria-selected={index === active}
              onClick={() => choose(road)}
            >
              <span>{road.name}</span>
              <small>{counted(road.segments.length, "segment")}</small>
            </li>
          ))}
        </ul>
        {matches.length === 0 && (
          <p class="hint" role="status">
            No road on this map has that name.
          </p>
        )}
      </div>
    </div>
  );
}
