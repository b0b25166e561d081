import { useState } from "preact/hooks";
import type { PhoneAccess } from "../../../backend/protocol/phone.ts";
import { isStaff } from "../../api/keys.ts";
import { Icon } from "../../icon.tsx";
import type { Gps } from "../device/use-gps.ts";
import { useReply } from "../device/use-reply.ts";
import type { Access } from "../drive/access.ts";
import type { Spot } from "../drive/recents.ts";
import { say } from "../wording/phone-locale.ts";
import { Failure, Row } from "./parts.tsx";

const RECENTS_SHOWN = 3;

interface Props {
  access: Access;
  trouble?: Gps["trouble"] | "far";
  recents: Spot[];
  onSearch: () => void;
  onChoose: (spot: Spot) => void;
}

export function Home({ access, trouble, recents, onSearch, onChoose }: Props) {
  const atDesk = matchMedia("(min-width: 720px) and (hover: hover)").matches;
  const { holder } = access;
  const [failure, setFailure] = useState<unknown>();
  const { answer: phone } = useReply<PhoneAccess>(
    isStaff(holder) && (atDesk || trouble === "insecure") ? "/v1/phone" : undefined,
  );
  const secureUrl = phone?.urls.find((url) => url.startsWith("https:"));

  return (
    <section class="sheet">
      <button class="search-box" onClick={onSearch}>
        <Icon name="search" />
        {say("whereTo")}
      </button>
      {recents.length > 0 ? (
        <ul aria-label={say("recent")}>
          {recents.slice(0, RECENTS_SHOWN).map((spot) => (
            <Row
              icon="clock"
              label={spot.name ?? say("pointOnMap")}
              detail={spot.detail}
              onClick={() => onChoose(spot)}
            />
          ))}
        </ul>
      ) : (
        <p class="hint">{say("searchHint")}</p>
      )}
      {trouble && (
        <p class="note" role="status">
          <Icon name="target" />
          <span>
            {say(trouble)} {trouble !== "locating" && say("canSimulate")}
            {trouble === "insecure" &&
              (secureUrl ? <a href={secureUrl}>{secureUrl}</a> : <small lang="en">{phone?.hint}</small>)}
          </span>
        </p>
      )}
      {atDesk && phone && (phone.qrSvg ?? phone.hint) && (
        <aside class="phone">
          {/* As an image, an SVG can run no script. */}
          {phone.qrSvg && <img src={`data:image/svg+xml,${encodeURIComponent(phone.qrSvg)}`} alt={phone.urls[0]} />}
          <div>
            <h2>{say("onYourPhone")}</h2>
            {phone.qrSvg && <p>{phone.urls[0]}</p>}
            {phone.hint && trouble !== "insecure" && <small lang="en">{phone.hint}</small>}
          </div>
        </aside>
      )}
      {holder?.name !== undefined && (
        <p class="holder hint">
          <span>{say("signedInAs", { name: holder.name })}</span>
          <button onClick={() => void access.signOut().catch(setFailure)}>{say("signOut")}</button>
        </p>
      )}
      {failure !== undefined && <Failure error={failure} />}
    </section>
  );
}
