import { useState } from "preact/hooks";
import type { SavedWhatIf } from "../../../../backend/protocol/saved-what-ifs.ts";
import { postPatiently, send } from "../../../api/requests.ts";
import { useAnswer } from "../../../api/use-answer.ts";
import { useDesk } from "../../desk.ts";
import { Answered, Button, Failed, Field, GuardedButton } from "../../kit/index.ts";
import { TrialCard } from "../trial-card.tsx";
import { useActOverlay } from "../use-act-overlay.ts";
import { useAction } from "../../use-action.ts";
import { ApplyForm } from "./apply-form.tsx";
import { overlayOf, partsOf } from "./parts.ts";
import { Parts } from "./what-if-form.tsx";

interface Props {
  id: string;
  onVary: (model: SavedWhatIf) => void;
  onGone: () => void;
}

export function SavedCard({ id, onVary, onGone }: Props) {
  const desk = useDesk();
  const { network, toast } = desk;
  const path = `/v1/what-ifs/${encodeURIComponent(id)}`;
  const action = useAction();
  const [writes, setWrites] = useState(0);
  const [name, setName] = useState<string>();
  const [applying, setApplying] = useState(false);
  const fetched = useAnswer<SavedWhatIf>(path, { version: writes });
  useActOverlay(() => fetched.answer && overlayOf(fetched.answer.request, network), [fetched.answer]);
  const write = (work: string, request: () => Promise<unknown>) =>
    action.run(work, () => request().then(() => setWrites(writes + 1)));
  const rename = (event: SubmitEvent) => {
    event.preventDefault();
    write("rename", () => send("PATCH", path, { name }).then(() => setName(undefined)));
  };
  const remove = async () => {
    toast(`${(await send<SavedWhatIf>("DELETE", path)).name} is deleted.`);
    onGone();
  };

  return (
    <Answered fetched={fetched}>
      {(saved) => (
        <TrialCard result={saved.result} title={saved.name}>
          <Parts parts={partsOf(saved.request, desk)} />
          {action.failure && <Failed failure={action.failure} />}
          {applying ? (
            <ApplyForm saved={saved} onClose={() => setApplying(false)} />
          ) : name === undefined ? (
            <div class="additions">
              <Button kind="primary" icon="copy" onClick={() => onVary(saved)}>
                Make a variant
              </Button>
              <Button icon="check" onClick={() => setApplying(true)}>
                Apply…
              </Button>
              <Button
                icon="flask"
                busy={action.busy === "run"}
                onClick={() => write("run", () => postPatiently(`${path}/run`))}
              >
                Run again
              </Button>
              <Button icon="edit" onClick={() => setName(saved.name)}>
                Rename
              </Button>
              <GuardedButton
                label="Delete"
                sure="Yes, delete it"
                busy={action.busy === "delete"}
                onClick={() => action.run("delete", remove)}
              />
            </div>
          ) : (
            <form class="renaming" onSubmit={rename}>
              <Field label="Name">
                <input
                  required
                  pattern=".*\S.*"
                  maxLength={200}
                  value={name}
                  onInput={({ currentTarget }) => setName(currentTarget.value)}
                />
              </Field>
              <Button type="submit" kind="primary" busy={action.busy === "rename"}>
                Save
              </Button>
            </form>
          )}
        </TrialCard>
      )}
    </Answered>
  );
}
