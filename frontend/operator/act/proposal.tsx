import type { ComponentChildren } from "preact";
import { useContext, useState } from "preact/hooks";
import { postPatiently } from "../../api/requests.ts";
import { useDesk } from "../desk.ts";
import { Arriving, Button, Card, Failed, Row } from "../kit/index.ts";
import { TrialCard } from "./trial-card.tsx";
import { useAction } from "../use-action.ts";
import { useTrial } from "./use-trial.ts";
import { Collecting, type Question } from "./what-ifs/parts.ts";

interface Props {
  title: string;
  /** What the result of its trial is headed. */
  name: string;
  /** The body of its what-if. Without one it can only be applied. */
  question?: Question;
  /** Whether it has all that the browser's own checks of the fields cannot see to. */
  ready: boolean;
  applyLabel: string;
  apply: () => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

/** A form for a change to the roads, which can be tried before it is applied. */
export function Proposal({ title, name, question, ready, applyLabel, apply, onClose, children }: Props) {
  const trial = useTrial(question ?? {});
  const action = useAction();
  const collect = useContext(Collecting);
  const { toast } = useDesk();
  const [revising, setRevising] = useState(false);
  const result = revising ? undefined : trial.result;
  const failure = action.failure ?? trial.failure;
  const applying = action.busy === "apply";

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (collect) return collect(question ?? {});
    if (event.submitter?.getAttribute("name") === "apply") return action.run("apply", apply);
    setRevising(false);
    trial.start();
  };

  const keep = async () => {
    await postPatiently("/v1/what-ifs", { name: name.slice(0, 200), ...question });
    toast("It is saved under What-ifs.");
  };

  if (collect) {
    return (
      <Arriving>
        <form class="proposal" onSubmit={submit}>
          <Card title={title} label={title} subtitle="For the what-if alone" onClose={onClose}>
            {children}
            <Button type="submit" kind="primary" icon="plus" disabled={!ready}>
              Add to the what-if
            </Button>
          </Card>
        </form>
      </Arriving>
    );
  }
  return (
    <Arriving>
      <form class="proposal" hidden={result !== undefined} onSubmit={submit}>
        <Card title={title} label={title} onClose={onClose}>
          {children}
          {failure && !result && <Failed failure={failure} />}
          <Row>
            {question && (
              <Button type="submit" kind="primary" icon="flask" busy={trial.running} disabled={!ready || applying}>
                {trial.running ? "Trying it…" : "Try it first"}
              </Button>
            )}
            <Button type="submit" name="apply" kind={question ? "plain" : "primary"} busy={applying} disabled={!ready}>
              {applyLabel}
            </Button>
          </Row>
          {question && <p class="hint">A trial runs on a copy of the present, and changes nothing.</p>}
        </Card>
      </form>
      {result && (
        <TrialCard result={result} title={name}>
          {failure && <Failed failure={failure} />}
          <Row>
            <Button kind="primary" icon="check" busy={applying} onClick={() => action.run("apply", apply)}>
              {applyLabel}
            </Button>
            <Button icon="edit" onClick={() => setRevising(true)}>
              Change
            </Button>
            <Button kind="quiet" onClick={onClose}>
              Discard
            </Button>
          </Row>
          <Button kind="quiet" icon="flask" busy={action.busy === "keep"} onClick={() => action.run("keep", keep)}>
            Keep as a what-if
          </Button>
        </TrialCard>
      )}
    </Arriving>
  );
}
