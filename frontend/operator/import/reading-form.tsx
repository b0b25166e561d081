import { useDesk } from "../desk.ts";
import { Button, Field, Row } from "../kit/index.ts";
import type { Order } from "./use-import.ts";

function Choice({ label, name, options }: { label: string; name: string; options: Record<string, string> }) {
  return (
    <Field label={label}>
      <select name={name}>
        <option value="">Work it out</option>
        {Object.entries(options).map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

/** Settles what a file leaves open. */
export function ReadingForm({ onCheck }: { onCheck: (reading: Order["reading"]) => void }) {
  const { summary } = useDesk();
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const given = [...new FormData(event.target as HTMLFormElement)] as Order["reading"];
    const lines = given.flatMap(([name, text]) =>
      text.split("\n").map((line): [string, string] => [name, line.trim()]),
    );
    onCheck(lines.filter(([, value]) => value));
  };
  return (
    <details class="reading">
      <summary>Day, depot, and how to read the file</summary>
      <form onSubmit={submit}>
        <Row>
          <Field label="Day" hint="For times with no date">
            <input name="date" type="date" />
          </Field>
          <Field label="Time zone">
            <input name="timeZone" placeholder={summary.timeZone} />
          </Field>
        </Row>
        <Field label="Where rounds start" hint="For a sheet of stops that does not say">
          <input name="depot" placeholder="The depot’s address" />
        </Field>
        <Row>
          <Choice
            label="Date order"
            name="dateOrder"
            options={{ dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" }}
          />
          <Choice
            label="Coordinate order"
            name="coordinateOrder"
            options={{ "lat,lon": "Latitude first", "lon,lat": "Longitude first" }}
          />
        </Row>
        <Choice
          label="The hour that repeats as clocks go back"
          name="repeatedHour"
          options={{ first: "The first", second: "The second" }}
        />
        <Field
          label="Columns that are not recognised"
          hint="One a line, as FIELD=HEADING. A stop has vehicle, order, name, address, reference, window, dwell and date"
        >
          <textarea name="column" rows={2} placeholder="vehicle=Driver code" />
        </Field>
        <Button type="submit">Check again</Button>
      </form>
    </details>
  );
}
