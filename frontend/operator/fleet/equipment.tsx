import { useEffect, useState } from "preact/hooks";
import type { PhoneAccess } from "../../../backend/protocol/phone.ts";
import type { FleetVehicle, NewPairing } from "../../../backend/protocol/vehicles.ts";
import { post, send } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { appFor } from "../access/made-key.tsx";
import { momentOf } from "../local-time.ts";
import { useAction } from "../use-action.ts";
import { useDesk } from "../desk.ts";
import {
  Arriving,
  Button,
  Card,
  CopyField,
  Failed,
  GuardedButton,
  List,
  ListRow,
  Notice,
  QrCode,
  Row,
} from "../kit/index.ts";
import { vehiclePath } from "./vehicles.ts";

/** The link is made at once, unless that would end one which may be in use. */
export function Pairing({ vehicle, onDone }: { vehicle: FleetVehicle; onDone: () => void }) {
  const { operates, clock } = useDesk();
  const { busy, failure, run } = useAction();
  const [made, setMade] = useState<NewPairing>();
  const access = useAnswer<PhoneAccess>(operates ? "/v1/phone" : undefined).answer;
  const { url, hint } = appFor(access ?? { urls: [] });
  const make = () => run("pair", () => post<NewPairing>(vehiclePath(vehicle, "/pairing"), {}).then(setMade));
  useEffect(() => void (vehicle.pairedAt ?? make()), []);
  const link = made && `${url}/#key=${made.token}`;
  const isThere = made && vehicle.pairedAt === made.pairedAt && vehicle.contact?.by === "phone";
  const isConnected =
    isThere && Date.parse(vehicle.contact!.at) > Math.max(Date.parse(made.pairedAt), clock.now - 5000);

  return (
    <Arriving>
      <Card title="Pair a phone">
        {link && (
          <>
            <p>Have the driver scan this with the phone’s camera, or send the link.</p>

            <QrCode link={link} />
            <CopyField label="Link that pairs a phone" value={link} />
            {isConnected && <Notice tone="good">A phone is connected.</Notice>}
            <p class="hint">
              It is shown only this once. Whoever has it sees and reports this vehicle’s rounds, and nothing else.{" "}
              {hint}
            </p>
          </>
        )}
        {!link && !busy && vehicle.pairedAt && (
          <Notice tone="warning">This vehicle has a link already. A new one unpairs the phone that uses it.</Notice>
        )}
        {failure && <Failed failure={failure} />}
        <Row>
          <Button kind={link ? "primary" : "plain"} onClick={onDone}>
            {link ? "Done" : "Back"}
          </Button>
          {!link && (
            <Button kind="primary" busy={Boolean(busy)} onClick={make}>
              Make a new link
            </Button>
          )}
        </Row>
      </Card>
    </Arriving>
  );
}

export function Equipment({ vehicle, onErased }: { vehicle: FleetVehicle; onErased: () => void }) {
  const { clock, time, toast, operates } = useDesk();
  const { busy, failure, run } = useAction();
  const { pairedAt, tracker, fleet } = vehicle;
  const ending = (part: string, label: string, done: string, after?: () => void) => (
    <GuardedButton
      label={label}
      sure={`Yes, ${label.toLowerCase()}`}
      busy={busy === label}
      onClick={() =>
        run(label, async () => {
          await send("DELETE", vehiclePath(vehicle, part));
          toast(done);
          after?.();
        })
      }
    />
  );
  const whose = operates && fleet === undefined ? "Every vehicle of this id, in any fleet" : "This vehicle";

  return (
    <Card>
      <List label="Phone, tracker and erasure">
        <ListRow
          title="Phone"
          detail={pairedAt ? `Link made ${momentOf(pairedAt, clock.now, time)}` : "None is paired"}
          actions={pairedAt && ending("/pairing", "Unpair", "The phone is unpaired.")}
        />
        <ListRow
          title="Tracker"
          detail={tracker ?? `Any that sends the id ${vehicle.id}`}
          actions={tracker && ending("/tracker", "Release", "The tracker is released.")}
        />
        <ListRow
          title="Erase for good"
          detail={`${whose}, with every trip that it has had, reassigned ones too`}
          actions={ending("", "Erase", `${vehicle.id} is erased.`, onErased)}
        />
      </List>
      {failure && <Failed failure={failure} />}
    </Card>
  );
}
