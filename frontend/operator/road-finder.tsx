import { useMemo, useState } from "preact/hooks";
import type { Network } from "../map/network.ts";
import { Icon } from "./icon.tsx";
import { plain } from "./wording.ts";

const MOST_MATCHES = 6;

interface Props {
  network: Network;
  onFind: (segments: number[]) => void;
  onBook: () => void;
}

/** The two ways in that need no pointer: finding a road by name, and beginning a trip. */
export function RoadFinder({ network, onFind, onBook }: Props) {
  const [query, setQuery] = useState("");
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

  const choose = (segments: number[]) => {
    setQuery("");
    onFind(segments);
  };
  const submit = (event: Event) => {
    event.preventDefault();
    if (matches.length > 0) choose(matches[0].segments);
  };

  return (
    <div class="finder">
      <form role="search" onSubmit={submit}>
        <Icon name="search" />
        <input
          type="search"
          aria-label="Find a road"
          placeholder="Find a road"
          autocomplete="off"
          value={query}
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        />
      </form>
      <button class="primary" onClick={onBook}>
        <Icon name="plus" />
        Book a trip
      </button>
      {sought && (
        <ul class="road-list" aria-label="Matching roads">
          {matches.map(({ name, segments }) => (
            <li key={name}>
              <button onClick={() => choose(segments)}>
                <span>{name}</span>
              </button>
            </li>
          ))}
          {matches.length === 0 && <li class="hint">No road on this map has that name.</li>}
        </ul>
      )}
    </div>
  );
}
