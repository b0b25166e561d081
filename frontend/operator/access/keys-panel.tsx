import { useState } from "preact/hooks";
import type { Key, Keys, NewKey, Role } from "../../../backend/protocol/keys.ts";
import { post, send } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useAction } from "../use-action.ts";
import { useDesk } from "../desk.ts";
import {
  Answered,
  Badge,
  Button,
  Card,
  Failed,
  Field,
  GuardedButton,
  List,
  ListRow,
  Notice,
  Row,
} from "../kit/index.ts";
import { counted } from "../wording.ts";
import { MadeKey } from "./made-key.tsx";
import { ROLES } from "./roles.ts";

const LIST_EVERY_MS = 30_000;
/** A city may have a key for each of thousands of drivers. */
const MOST_LISTED = 50;
const FLEET_HINTS: Partial<Record<Role, string>> = {
  fleet: "Keys of one fleet share their trips. Default: the name.",
  tracker: "Whose vehicles it speaks for. Default: the operators'.",
};

function KeyForm({ onMade }: { onMade: (key: NewKey) => void }) {
  const { busy, failure, run } = useAction();
  const [role, setRole] = useState<Role>("viewer");
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const fields = new FormData(event.target as HTMLFormElement);
    const [name, fleet] = ["name", "fleet"].map((field) => (fields.get(field) as string | null)?.trim());
    run("make", () => post<NewKey>("/v1/keys", { name, role, fleet: fleet || undefined }).then(onMade));
  };
  return (
    <form onSubmit={submit}>
      <Card title="New key">
        <Row>
          <Field label="Whose it is">
            <input name="name" required maxLength={128} autocomplete="off" />
          </Field>
          <Field label="Role">
            <select value={role} onChange={({ currentTarget }) => setRole(currentTarget.value as Role)}>
              {Object.entries(ROLES).map(([value, { name }]) => (
                <option key={value} value={value}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
        </Row>
        <p class="hint">{ROLES[role].may}</p>
        {FLEET_HINTS[role] && (
          <Field label="Its fleet" hint={FLEET_HINTS[role]}>
            <input name="fleet" maxLength={128} autocomplete="off" />
          </Field>
        )}
        {failure && <Failed failure={failure} />}
        <Button type="submit" kind="primary" icon="key" busy={Boolean(busy)}>
          Make the key
        </Button>
      </Card>
    </form>
  );
}

function KeyRow({ listed, onRevoked }: { listed: Key; onRevoked: () => void }) {
  const { session, time, toast } = useDesk();
  const { busy, failure, run } = useAction();
  const { id, name, role, fleet, createdAt, revokedAt } = listed;
  const isOwn = id === session.keyId;
  const facts = [ROLES[role].name, fleet !== name && fleet, time.field(Date.parse(createdAt)).slice(0, 10), id];
  const revoke = async () => {
    await send("DELETE", `/v1/keys/${id}`);
    toast(`Revoked the key of ${name}`);
    onRevoked();
  };
  return (
    <ListRow
      title={isOwn ? `${name} (you)` : name}
      detail={failure ? <Failed failure={failure} /> : facts.filter(Boolean).join(" · ")}
      actions={
        revokedAt ? (
          <Badge>Revoked</Badge>
        ) : (
          <GuardedButton
            label="Revoke"
            sure={isOwn ? "Revoke and sign out" : "Revoke for good"}
            busy={Boolean(busy)}
            onClick={() => run("revoke", revoke)}
          />
        )
      }
    />
  );
}

function KeyList({ keys, onRevoked }: Keys & { onRevoked: () => void }) {
  const [sought, setSought] = useState("");
  const found = keys
    .filter(({ id, name, role, fleet }) => [id, name, ROLES[role].name, fleet].join(" ").toLowerCase().includes(sought))
    .reverse()
    .sort((one, other) => Number(Boolean(one.revokedAt)) - Number(Boolean(other.revokedAt)));
  return (
    <Card
      title={`${counted(keys.filter(({ revokedAt }) => !revokedAt).length, "key")} in use`}
      subtitle="Revoking one signs its holder out at once"
    >
      {keys.length > MOST_LISTED / 5 && (
        <Field label="Find a key">
          <input type="search" onInput={({ currentTarget }) => setSought(currentTarget.value.trim().toLowerCase())} />
        </Field>
      )}
      {found.length > 0 && (
        <List label="Keys">
          {found.slice(0, MOST_LISTED).map((listed) => (
            <KeyRow key={listed.id} {...{ listed, onRevoked }} />
          ))}
        </List>
      )}
      {found.length > MOST_LISTED && <p class="hint">Search to find the {found.length - MOST_LISTED} others.</p>}
    </Card>
  );
}

export function KeysPanel() {
  const { session } = useDesk();
  const [made, setMade] = useState<NewKey>();
  const [version, setVersion] = useState({});
  const fetched = useAnswer<Keys>("/v1/keys", { version, everyMs: LIST_EVERY_MS });
  const show = (key: NewKey) => {
    setMade(key);
    setVersion({});
  };
  return (
    <div class="keys-panel">
      {session.local && (
        <Notice>On this machine nobody needs a key. With another --host, or behind a proxy, everybody does.</Notice>
      )}
      {made ? <MadeKey made={made} onDone={() => setMade(undefined)} /> : <KeyForm onMade={show} />}
      <Answered fetched={fetched}>{({ keys }) => <KeyList keys={keys} onRevoked={() => setVersion({})} />}</Answered>
    </div>
  );
}
