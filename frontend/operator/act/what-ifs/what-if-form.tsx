import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { SavedWhatIf } from "../../../../backend/protocol/saved-what-ifs.ts";
import { postPatiently } from "../../../api/requests.ts";
import { useDesk } from "../../desk.ts";
import { Arriving, Button, Card, Failed, Field, Icon, IconButton, List, ListRow, Row } from "../../kit/index.ts";
import { CorrectionForm } from "../corrections/correction-form.tsx";
import { isPlacedByName } from "../draft.ts";
import { EventForm } from "../event-form.tsx";
import { IncidentForm } from "../incident-form.tsx";
import { useActOverlay } from "../use-act-overlay.ts";
import { useAction } from "../../use-action.ts";
import { Collecting, overlayOf, partsOf, questionOf, type Part, type Question } from "./parts.ts";

const KINDS = { event: "Event", incident: "Incident", correction: "Correction" };

export function Parts({ parts, actionsOf }: { parts: Part[]; actionsOf?: (part: Part) => ComponentChildren }) {
  return (
    <List label="What it changes">
      {parts.map((part, index) => (
        <ListRow
          key={index}
          lead={<Icon name={part.icon} />}
          title={part.title}
          detail={part.detail}
          actions={actionsOf?.(part)}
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
  const desk = useDesk();
  const { network } = desk;
  const [name, setName] = useState("");
  const [question, setQuestion] = useState(questionOf(model ? [model.request] : []));
  const [adding, setAdding] = useState<keyof typeof KINDS>();
  const [editing, setEditing] = useState<Question>();
  const action = useAction();
  const parts = partsOf(question, desk);
  useActOverlay(() => overlayOf(question, network), [question]);

  const back = () => {
    setAdding(undefined);
    setEditing(undefined);
  };
  const add = (more: Question) => {
    const crowds = question.crowds?.filter((crowd) => crowd !== editing?.crowds?.[0]);
    const incidents = question.incidents?.filter((incident) => incident !== editing?.incidents?.[0]);
    setQuestion(questionOf([{ ...question, crowds, incidents }, more]));
    back();
  };
  const remove = (gone: Part) =>
    setQuestion(questionOf(parts.filter((part) => part !== gone).map((part) => part.question)));
  const actionsOf = (part: Part) => (
    <>
      {(part.question.crowds ?? part.question.incidents?.find(isPlacedByName)) && (
        <IconButton icon="edit" label={`Edit ${part.title}`} onClick={() => setEditing(part.question)} />
      )}
      <IconButton icon="close" label={`Remove ${part.title}`} onClick={() => remove(part)} />
    </>
  );
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    action.run("save", async () =>
      onSaved((await postPatiently<SavedWhatIf>("/v1/what-ifs", { name, ...question })).id),
    );
  };

  if (adding ?? editing) {
    return (
      <Collecting.Provider value={add}>
        {adding === "incident" || editing?.incidents ? (
          <IncidentForm model={editing?.incidents?.[0]} onClose={back} />
        ) : adding === "correction" ? (
          <CorrectionForm onClose={back} />
        ) : (
          <EventForm event={editing?.crowds?.[0]} onClose={back} />
        )}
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
            <Parts parts={parts} actionsOf={actionsOf} />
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
          <p class="hint">
            It runs on a copy of the present, and changes nothing. Thousands of vehicles can take a minute or more.
          </p>
        </Card>
      </form>
    </Arriving>
  );
}
