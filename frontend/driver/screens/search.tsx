import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Places } from "../../../backend/protocol/places.ts";
import type { Position } from "../../../backend/protocol/values.ts";
import { withQuery } from "../../api/requests.ts";
import { useReply } from "../device/use-reply.ts";
import type { Spot } from "../drive/recents.ts";
import { distance, say } from "../wording/phone-locale.ts";
import { Failure, RoundButton, Row, Waiting } from "./parts.tsx";

const TYPING_MS = 150;
const PARTIAL_RETRY_MS = 3000;
const ICONS = { address: "address", place: "pin", street: "road" } as const;

interface Props {
  title: string;
  near: Position;
  recents: Spot[];
  onChoose: (spot: Spot) => void;
  onUseMap: () => void;
  /** Given where the device's position is one of the choices. */
  onUseGps?: () => void;
  onForget: () => void;
  onClose: () => void;
}

export function Search({ title, near, recents, onChoose, onUseMap, onUseGps, onForget, onClose }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  // As it was on opening, so that each new fix does not ask again.
  const [from] = useState(near.join());
  const q = typed.trim();
  const found = useReply<Places>(q ? withQuery("/v1/places", { q, near: from }) : undefined, undefined, TYPING_MS);
  const places = found.answer?.places ?? [];
  useEffect(() => {
    if (!found.answer?.partial) return;
    const timer = setTimeout(found.retry, PARTIAL_RETRY_MS);
    return () => clearTimeout(timer);
  }, [found.answer]);
  useLayoutEffect(() => input.current?.focus(), []);

  const chooseFirst = (event: Event) => {
    event.preventDefault();
    if (places.length > 0 && !found.loading) onChoose(places[0]);
  };

  return (
    <section class="sheet tall" aria-label={title}>
      <form class="search-form" role="search" onSubmit={chooseFirst}>
        <input
          ref={input}
          type="search"
          aria-label={title}
          placeholder={title}
          maxLength={200}
          autocomplete="off"
          spellcheck={false}
          enterkeyhint="search"
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
        <RoundButton icon="close" label={say("close")} onClick={onClose} />
      </form>
      <div class="scrolls" aria-busy={found.loading}>
        {found.error !== undefined && <Failure error={found.error} onRetry={found.retry} />}
        {found.loading && places.length === 0 && <Waiting text={say("searching")} />}
        {found.answer && !found.loading && places.length === 0 && (
          <p class="hint" role="status">
            {say("nothingFound", { text: q })}
          </p>
        )}
        {found.answer?.partial && <p class="hint">{say("streetsOnly")}</p>}
        <ul>
          {places.map((place) => (
            <Row
              icon={ICONS[place.kind]}
              label={place.name}
              detail={place.detail}
              aside={place.distanceM === undefined ? undefined : distance(place.distanceM)}
              onClick={() => onChoose(place)}
            />
          ))}
          {!q && onUseGps && <Row icon="target" label={say("myPosition")} onClick={onUseGps} />}
          <Row icon="map" label={say("chooseOnMap")} onClick={onUseMap} />
        </ul>
        {!q && recents.length > 0 && (
          <>
            <h2 class="eyebrow">
              {say("recent")}
              <button onClick={onForget}>{say("clear")}</button>
            </h2>
            <ul>
              {recents.map((spot) => (
                <Row
                  icon="clock"
                  label={spot.name ?? say("pointOnMap")}
                  detail={spot.detail}
                  onClick={() => onChoose(spot)}
                />
              ))}
            </ul>
          </>
        )}
      </div>
    </section>
  );
}
