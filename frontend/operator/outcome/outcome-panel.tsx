import { useEffect, useState } from "preact/hooks";
import type { BookedCrowds } from "../../../backend/protocol/crowds.ts";
import type { Outcome } from "../../../backend/protocol/outcome.ts";
import { explain, request, withQuery, type Failure } from "../../api/requests.ts";
import { useAnswer } from "../../api/use-answer.ts";
import { useDesk, useUrlState } from "../desk.ts";
import { Button, Card, Failed, Field, Loading, TimeField } from "../kit/index.ts";
import { changeAddress } from "../shell/address.ts";
import { HOUR_MS, MINUTE_MS } from "../wording.ts";
import { OutcomeReport, type Question } from "./outcome-report.tsx";

const timeIn = (text: string | undefined) => (/^\d{1,14}$/.test(text ?? "") ? Number(text) : undefined);

function addressOf({ crowd, from, to, knownAt }: Question) {
  const [start, end, known] = [from, to, knownAt].map((time) => time?.toString());
  return { "outcome-event": crowd, "outcome-from": start, "outcome-to": end, "outcome-known": known };
}

export const showOutcome = (crowd: string) => changeAddress({ panel: "outcome", ...addressOf({ crowd }) });

function QuestionForm({ asked, onAsk }: { asked: Question; onAsk: (question: Question) => void }) {
  const { at, summary } = useDesk();
  const booked = useAnswer<BookedCrowds>("/v1/crowds").answer?.crowds ?? [];
  const minute = Math.floor(at / MINUTE_MS) * MINUTE_MS;
  const [draft, setDraft] = useState<Question>({
    ...asked,
    from: asked.from ?? minute - HOUR_MS,
    to: asked.to ?? minute,
  });
  const change = (changes: Question) => setDraft({ ...draft, ...changes });
  const { crowd, from, to, knownAt } = draft;
  const events = new Set([...booked.map(({ id }) => id), ...(crowd ? [crowd] : [])]);
  const backwards = !crowd && from !== undefined && to !== undefined && to <= from;
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    onAsk(crowd ? { crowd, knownAt } : draft);
  };

  return (
    <form onSubmit={submit}>
      <Card>
        <Field label="Of">
          <select
            value={crowd ?? ""}
            onChange={({ currentTarget }) => change({ crowd: currentTarget.value || undefined })}
          >
            <option value="">All trips in a period</option>
            {[...events].map((id) => (
              <option key={id} value={id}>
                The event {id}
              </option>
            ))}
          </select>
        </Field>
        {!crowd && (
          <div class="period">
            <TimeField label="From" value={from} onChange={(time) => change({ from: time })} />
            <TimeField
              label="To"
              error={backwards ? "Must be after From" : undefined}
              value={to}
              onChange={(time) => change({ to: time })}
            />
          </div>
        )}
        <TimeField
          label="As forecast at"
          hint={`If empty, when it began. In ${summary.timeZone}`}
          value={knownAt}
          onChange={(time) => change({ knownAt: time })}
        />
        <Button type="submit" kind="primary" icon="chart" disabled={!crowd && (!from || !to || backwards)}>
          Compare
        </Button>
      </Card>
    </form>
  );
}

/** Asks once, and waits as long as it takes: a day of a large city is read from the store twice. */
function Answer({ question }: { question: Question }) {
  const [{ outcome, failure }, setState] = useState<{ outcome?: Outcome; failure?: Failure }>({});
  useEffect(() => {
    request<Outcome>(withQuery("/v1/forecast/outcome", { ...question }), { signal: null }).then(
      (answer) => setState({ outcome: answer }),
      (error) => setState({ failure: explain(error) }),
    );
  }, []);
  if (outcome) return <OutcomeReport outcome={outcome} />;
  return <Card>{failure ? <Failed failure={failure} /> : <Loading />}</Card>;
}

export function OutcomePanel() {
  const asked = {
    crowd: useUrlState("outcome-event")[0],
    from: timeIn(useUrlState("outcome-from")[0]),
    to: timeIn(useUrlState("outcome-to")[0]),
    knownAt: timeIn(useUrlState("outcome-known")[0]),
  };
  const [changing, setChanging] = useState(false);
  const key = JSON.stringify(asked);
  if (changing || (asked.crowd ?? asked.from) === undefined) {
    const ask = (question: Question) => {
      changeAddress(addressOf(question));
      setChanging(false);
    };
    return <QuestionForm key={key} asked={asked} onAsk={ask} />;
  }
  return (
    <>
      <div class="way-back">
        <Button kind="quiet" icon="back" onClick={() => setChanging(true)}>
          Another event or time
        </Button>
      </div>
      <Answer key={key} question={asked} />
    </>
  );
}
