import { useState } from "preact/hooks";
import { postPatiently } from "../../api/requests.ts";
import { useDesk } from "../desk.ts";
import { Button, Card, Failed, NumberField, RoadField, Row, Switch, useRoadNames } from "../kit/index.ts";
import { showQuery } from "../queries/console-address.ts";
import { useWrite } from "../queries/use-write.ts";
import { ruleOf, type Measure } from "./rules.ts";

/** The usual alerts, for an operator who writes no CQL. */
export function AlertForm({ road: proposed, onClose }: { road: string; onClose: () => void }) {
  const { toast } = useDesk();
  const { busy, failure, write } = useWrite();
  const [typed, setTyped] = useState(proposed);
  const [measure, setMeasure] = useState<Measure>("vehicles");
  const [limits, setLimits] = useState({ vehicles: "50", wait: "2" });
  const { fitting, named: road } = useRoadNames(typed);
  const rule = road || !typed.trim() ? ruleOf(measure, Number(limits[measure]), road) : undefined;
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    write(async () => {
      // The first query starts a thread, which on a busy server takes longer than other requests are waited for.
      await postPatiently("/v1/queries", { ...rule, alert: true, priority: "high" });
      toast(`Watching for: ${rule?.name}`);
      onClose();
    });
  };

  return (
    <form onSubmit={submit}>
      <Card title="New alert" label="New alert" onClose={onClose}>
        <RoadField
          value={typed}
          fitting={fitting}
          placeholder="If empty, any road"
          error={!rule && fitting.length === 0 ? "No road has that name" : undefined}
          onChange={setTyped}
        />
        <Switch
          label="What to watch"
          options={{ vehicles: "Many vehicles", wait: "A long wait" }}
          value={measure}
          onChange={setMeasure}
        />
        <NumberField
          label={measure === "vehicles" ? "More vehicles on it than" : "A wait on one segment of over, min"}
          min={0}
          max={100_000}
          step={measure === "vehicles" ? 1 : "any"}
          value={limits[measure]}
          onChange={(limit) => setLimits({ ...limits, [measure]: limit })}
        />
        <p class="hint">
          {measure === "vehicles"
            ? "It rings as soon as the booked trips would bring it about, however far ahead."
            : "It rings up to an hour ahead."}
        </p>
        {failure && <Failed failure={failure} />}
        <Row>
          <Button type="submit" kind="primary" icon="bell" busy={busy} disabled={!rule}>
            Set the alert
          </Button>
          <Button icon="code" disabled={!rule} onClick={() => rule && showQuery(rule.cql)}>
            Open as a query
          </Button>
        </Row>
      </Card>
    </form>
  );
}
