import type { NewKey, Role } from "../../../backend/protocol/keys.ts";
import type { PhoneAccess } from "../../../backend/protocol/phone.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { Answered, Arriving, Button, Card, CopyField, Notice, QrCode } from "../kit/index.ts";
import { ROLES } from "./roles.ts";

const ADDRESSES: Partial<Record<Role, [label: string, path: string][]>> = {
  osrm: [["Service address, for an OSRM client", "/route/v1"]],
  tiles: [
    ["TileJSON, for MapLibre", "/v1/tiles.json"],
    ["Tile address, for QGIS", "/v1/tiles/{z}/{x}/{y}.mvt"],
  ],
  tracker: [["Server address, for a tracker", "/osmand"]],
  detector: [["Address to post readings to", "/v1/readings"]],
};

/** This page's own address is best, unless a phone cannot reach it or would give it no position. */
export function appFor({ urls, hint }: PhoneAccess): { url: string; hint?: string } {
  const isLoopback = /^(localhost|127\.|\[::1\])/.test(location.hostname);
  const own = `${location.origin}/drive`;
  if (location.protocol === "https:" && !isLoopback) return { url: own };
  return { url: urls.find((url) => isLoopback || url.startsWith("https:")) ?? own, hint };
}

function PhoneLink({ secret }: { secret: string }) {
  return (
    <Answered fetched={useAnswer<PhoneAccess>("/v1/phone")}>
      {(access) => {
        const { url, hint } = appFor(access);
        // After the #, the key is in no request, and so in no log.
        const link = `${url}/#key=${secret}`;
        return (
          <>
            <CopyField label="Link that signs a phone in" value={link} />
            <QrCode link={link} />
            {hint && <p class="hint">{hint}</p>}
          </>
        );
      }}
    </Answered>
  );
}

export function MadeKey({ made: { name, role, key }, onDone }: { made: NewKey; onDone: () => void }) {
  return (
    <Arriving>
      <Card title={name} subtitle={ROLES[role].name} label="The new key">
        <Notice tone="warning">Copy it now: it is shown only this once.</Notice>
        <CopyField label="Key" value={key} />
        {ADDRESSES[role]?.map(([label, path]) => (
          <CopyField key={label} label={label} value={`${location.origin}/k/${key}${path}`} />
        ))}
        {role === "driver" && <PhoneLink secret={key} />}
        <Button kind="primary" onClick={onDone}>
          Done
        </Button>
      </Card>
    </Arriving>
  );
}
