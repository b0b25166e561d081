import { useState } from "preact/hooks";
import type { BookedCrowds } from "../../../../backend/protocol/crowds.ts";
import type { SavedWhatIf } from "../../../../backend/protocol/saved-what-ifs.ts";
import { postPatiently } from "../../../api/requests.ts";
import { useAnswer } from "../../../api/use-answer.ts";
import { useDesk } from "../../desk.ts";
import { Button, Failed, Field, Notice, Row } from "../../kit/index.ts";
import { changeAddress } from "../../shell/address.ts";
import { useAction } from "../../use-action.ts";
import { writesOf } from "./writes.ts";

/** Makes a what-if real. */
export function ApplyForm({ saved, onClose }: { saved: SavedWhatIf; onClose: () => void }) {
  const { toast } = useDesk();
  const action = useAction();
  const { crowds, corrections } = saved.request;
  const [name, setName] = useState(saved.name.slice(0, 90));
  const booked = useAnswer<BookedCrowds>("/v1/crowds").answer?.crowds.filter(({ status }) => status !== "undone");
  const apply = async () => {
    for (const { path, body } of writesOf(saved, name.trim())) await postPatiently(path, body);
    toast(`${saved.name} is applied.`);
    const tab = crowds.length > 0 ? "events" : corrections.length > 0 ? "map" : undefined;
    changeAddress({ "act-tab": tab, "act-what-if": undefined });
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    action.run("apply", apply);
  };

  return (
    <form class="applying" onSubmit={submit}>
      <Notice tone="warning">
        All of the above will act on the live roads.
        {corrections.length > 0 && " A correction holds from now until it is withdrawn."}
      </Notice>
      {crowds.length > 0 && (
        <Field
          label="Book the event as"
          hint={
            booked?.some(({ id }) => id === name.trim())
              ? "An event has this name, and its trips will be replaced."
              : undefined
          }
        >
          <input
            required
            pattern=".*\S.*"
            maxLength={90}
            value={name}
            onInput={({ currentTarget }) => setName(currentTarget.value)}
          />
        </Field>
      )}
      {action.failure && (
        <>
          <Failed failure={action.failure} />
          <p class="hint">What came before this is applied. Trying again doubles nothing.</p>
        </>
      )}
      <Row>
        <Button type="submit" kind="primary" icon="check" busy={Boolean(action.busy)}>
          Yes, apply it
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </Row>
    </form>
  );
}
