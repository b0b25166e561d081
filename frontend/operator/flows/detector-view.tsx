import { useState } from "preact/hooks";
import type { Detector } from "../../../backend/protocol/detectors.ts";
import { useDesk } from "../desk.ts";
import { Arriving, Badge, Button, Card, Empty, Field, List, ListRow, Stat, Stats } from "../kit/index.ts";
import { bound, figure, plain, roadTitle } from "../wording.ts";
import { DetectorCard } from "./detector-card.tsx";
import { DetectorForm } from "./detector-form.tsx";
import { STATUSES, vph } from "./wording.ts";

const AT_A_TIME = 50;

interface Props {
  detectors: Detector[];
  chosen?: string;
  onChoose: (id?: string) => void;
  onImport: () => void;
}

export function DetectorView({ detectors, chosen, onChoose, onImport }: Props) {
  const { focus, network } = useDesk();
  const [editing, setEditing] = useState(false);
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState(AT_A_TIME);
  const detector = detectors.find(({ id }) => id === chosen);

  if (editing) {
    const done = (id?: string) => {
      setEditing(false);
      onChoose(id);
    };
    return (
      <Arriving key={`form ${detector?.id}`}>
        <DetectorForm given={detector} taken={detectors.map(({ id }) => id)} onDone={done} />
      </Arriving>
    );
  }
  if (detector) {
    return (
      <Arriving key={detector.id}>
        <DetectorCard detector={detector} onEdit={() => setEditing(true)} onClose={() => onChoose(undefined)} />
      </Arriving>
    );
  }
  const add = (
    <Button icon="plus" onClick={() => setEditing(true)}>
      Add a detector
    </Button>
  );
  if (detectors.length === 0) {
    const actions = (
      <div class="row">
        <Button kind="primary" onClick={onImport}>
          Import a file
        </Button>
        {add}
      </div>
    );
    return (
      <Empty icon="target" title="No detectors yet" action={actions}>
        Each is registered by its own id, its position and the bearing of the traffic that it counts.
      </Empty>
    );
  }
  const count = (test: (one: Detector) => boolean) => detectors.filter(test).length;
  const [dead, fresh] = [count((one) => one.dead), count(({ status }) => status === "new")];
  const found = detectors
    .filter(({ id, name = "", road }) => plain(`${id} ${name} ${road ?? ""}`).includes(plain(search.trim())))
    .sort((a, b) => Number(b.dead) - Number(a.dead) || a.id.localeCompare(b.id, "en", { numeric: true }));
  const open = ({ id, position }: Detector) => {
    onChoose(id);
    focus(network.boxAround([position]));
  };

  return (
    <Card>
      <Stats>
        <Stat label="Working" value={figure(detectors.length - dead - fresh)} />
        <Stat label="Dead" value={figure(dead)} tone={dead > 0 ? "danger" : undefined} />
        {fresh > 0 && <Stat label="New" value={figure(fresh)} />}
      </Stats>
      <div class="row">
        <Field label="Find by id or road">
          <input type="search" value={search} onInput={({ currentTarget }) => setSearch(currentTarget.value)} />
        </Field>
        {add}
      </div>
      {found.length === 0 && <p class="hint">None has that in its id, its name or its road.</p>}
      <List label="Detectors">
        {found.slice(0, shown).map((one) => (
          <ListRow
            key={one.id}
            title={one.name ? `${one.id} · ${one.name}` : one.id}
            detail={`${roadTitle(one.road)}, ${bound(one.bearing)}${one.lane ? `, lane ${one.lane}` : ""}${one.exitSegment ? ", one turn" : ""}`}
            value={
              one.status === "working" ? (
                `${vph(one.latest?.vph ?? null)} veh/h`
              ) : (
                <Badge tone={STATUSES[one.status].tone}>{STATUSES[one.status].name}</Badge>
              )
            }
            onClick={() => open(one)}
          />
        ))}
      </List>
      {found.length > shown && (
        <Button onClick={() => setShown(5 * shown)}>Show more of the {figure(found.length)}</Button>
      )}
    </Card>
  );
}
