import { useState } from "preact/hooks";
import { useDesk } from "../desk.ts";
import { Button, TimeField } from "../kit/index.ts";
import { isShowable } from "./use-chosen-time.ts";

interface Props {
  label: string;
  action: string;
  value: number;
  latest?: number;
  onChoose: (time: number) => void;
}

/** Asks for a date and time in the map's zone. */
export function TimeForm({ label, action, value, latest = Infinity, onChoose }: Props) {
  const { summary, time } = useDesk();
  const [typed, setTyped] = useState<number | undefined>(value);
  const [error, setError] = useState<string>();
  const submit = (event: Event) => {
    event.preventDefault();
    if (!isShowable(typed)) setError("Give a whole date and time, from 1974 on.");
    else if (typed > latest) setError(`That is still to come: it is now ${time.minute(latest)}.`);
    else onChoose(typed);
  };
  const hint = isShowable(typed) ? `${time.minute(typed)}, ${time.day(typed)}` : `In ${summary.timeZone}`;

  return (
    <form onSubmit={submit} noValidate>
      <TimeField
        {...{ label, hint, error }}
        value={typed}
        onChange={(changed) => {
          setTyped(changed);
          setError(undefined);
        }}
      />
      <Button type="submit" kind="primary">
        {action}
      </Button>
    </form>
  );
}
