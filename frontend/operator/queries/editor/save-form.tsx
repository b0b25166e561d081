import { useEffect, useRef, useState } from "preact/hooks";
import type { Query } from "../../../../backend/protocol/queries.ts";
import { post } from "../../../api/requests.ts";
import { useDesk } from "../../desk.ts";
import { Button, Failed, Field, Row, Switch } from "../../kit/index.ts";
import { showQuery } from "../console-address.ts";
import { readText } from "../query-text.ts";
import { useWrite } from "../use-write.ts";

const KINDS = { query: "Standing query", alert: "Alert", view: "View" };
export type SavedKind = keyof typeof KINDS;

const HINTS = {
  query: "It keeps running on the server, and survives a restart.",
  alert: "Each of its rows rings the bell ahead of time, on every dashboard.",
  view: "Other queries can read it under this name: letters, digits and underscores.",
};

interface Props {
  text: string;
  proposed?: { name: string; kind: SavedKind };
  onClose: () => void;
}

export function SaveForm({ text, proposed, onClose }: Props) {
  const { toast } = useDesk();
  const [kind, setKind] = useState(proposed?.kind ?? "query");
  const [name, setName] = useState(proposed?.name ?? "");
  const { busy, failure, write } = useWrite();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.focus(), []);
  const { asked, fault } = readText(text);
  const hindrance = fault?.message ?? (kind === "view" && asked && "plan" in asked ? "A view is written in CQL." : "");

  const save = async () => {
    const named = { name: name.trim(), ...asked };
    if (kind === "view") await post("/v1/views", named);
    else {
      const service = kind === "alert" ? { alert: true, priority: "high" } : {};
      showQuery(text, { standing: (await post<Query>("/v1/queries", { ...named, ...service })).id });
    }
    toast(`Saved the ${KINDS[kind].toLowerCase()} “${named.name}”`);
    onClose();
  };

  return (
    <form
      class="query-save"
      aria-label="Save the query"
      onKeyDown={({ key }) => key === "Escape" && onClose()}
      onSubmit={(event) => {
        event.preventDefault();
        if (!hindrance) write(save);
      }}
    >
      <Switch label="Save as" options={KINDS} value={kind} onChange={setKind} />
      <Field label="Name" hint={HINTS[kind]} error={hindrance}>
        <input
          ref={field}
          required
          maxLength={200}
          value={name}
          onInput={({ currentTarget }) => setName(currentTarget.value)}
        />
      </Field>
      {failure && <Failed failure={failure} />}
      <Row>
        <Button kind="primary" type="submit" busy={busy}>
          Save
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </Row>
    </form>
  );
}
