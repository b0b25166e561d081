import { useState } from "preact/hooks";
import type { SavedWhatIf } from "../../../../backend/protocol/saved-what-ifs.ts";
import { useDesk } from "../../desk.ts";
import { Button, Card, Failed, Field, Icon, IconButton, List, ListRow, Row } from "../../kit/index.ts";
import { CorrectionForm } from "../corrections/correction-form.tsx";
import { EventForm } from "../event-form.tsx";
import { IncidentForm } from "../incident-form.tsx";
import { Arriving } from "../parts.tsx";
import { useActOverlay } from "../use-act-overlay.ts";
import { useAction } from "../use-action.ts";
import { Collecting, partsOf, questionOf, run, type Part, type Question } from "./parts.ts";

const KINDS = { event: "Event", incident: "Incident", correction: "Correction" };

export function Parts({ parts, onRemove }: { parts: Part[]; onRemove?: (part: Part) => void }) {
  return (
    <List label="What it changes">
      {parts.map((part, index) => (
        <ListRow
          key={index}
          lead={<Icon name={part.icon} />}
          title={part.title}
          detail={part.detail}
          actions={
            onRemove && <IconButton icon="close" label={`Remove ${part.title}`} onClick={() => onRemove(part)} />
          }
        />
      ))}
    </List>
  );
}

interface Props {
  /** The one to begin from, which stays as it is. */
  model?: SavedWhatIf;
  onSaved: (id: string) => void;
  onClose: () => void;
}

export function WhatIfForm({ model, onSaved, onClose }: Props) {
  const { network } = useDesk();
  const [name, setName] = useState("");
  const [question, setQuestion] = useState(questionOf(model ? [model.request] : []));
  const [adding, setAdding] = useState<keyof typeof KINDS>();
  const action = useAction();
  const parts = partsOf(question, network);
  const { incidents = [], corrections = [], crowds = [] } = question;
  useActOverlay(
    () => ({
      segments: [
        { ids: incidents.flatMap(({ segments = [] }) => segments), colour: "danger", widthPx: 5 },
        { ids: corrections.flatMap(({ segments = [], bannedTurn }) => bannedTurn?.from ?? segments), widthPx: 5 },
      ],
      markers: crowds.map(({ position }) => ({ position, text: "E", title: "An event", colour: "forecast" })),
    }),
    [question],
  );

  const back = () => setAdding(undefined);
  const add = (more: Question) => {
    setQuestion(questionOf([question, more]));
    back();
  };
  const remove = (gone: Part) =>
    setQuestion(questionOf(parts.filter((part) => part !== gone).map((part) => part.question)));
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    action.run("save", async () => onSaved((await run<SavedWhatIf>("/v1/what-ifs", { name, ...question })).id));
  };

  if (adding) {
    const Form = { event: EventForm, incident: IncidentForm, correction: CorrectionForm }[adding];
    return (
      <Collecting.Provider value={add}>
        <Form onClose={back} />
      </Collecting.Provider>
    );
  }
  return (
    <Arriving>
      <form onSubmit={submit}>
        <Card
          title="New what-if"
          label="New what-if"
          subtitle={model && `A variant of ${model.name}`}
          onClose={onClose}
        >
          <Field label="Name">
            <input
              required
              pattern=".*\S.*"
              maxLength={200}
              placeholder={model ? "Such as With a longer green" : "Such as Cup final, bridge closed"}
              value={name}
              onInput={({ currentTarget }) => setName(currentTarget.value)}
            />
          </Field>
          {parts.length > 0 ? (
            <Parts parts={parts} onRemove={remove} />
          ) : (
            <p class="hint">Add what is to differ from the present.</p>
          )}
          <div class="additions">
            {(Object.keys(KINDS) as (keyof typeof KINDS)[]).map((kind) => (
              <Button key={kind} icon="plus" aria-label={`Add ${kind}`} onClick={() => setAdding(kind)}>
                {KINDS[kind]}
              </Button>
            ))}
          </div>
          {action.failure && <Failed failure={action.failure} />}
          <Row>
            <Button type="submit" kind="primary" icon="flask" busy={Boolean(action.busy)} disabled={parts.length === 0}>
              {action.busy ? "Running…" : "Run and save"}
            </Button>
          </Row>
          <p class="hint">It runs on a copy of the present, and changes nothing.</p>
        </Card>
      </form>
    </Arriving>
  );
}
