import { useRef, useState } from "preact/hooks";
import type { Deviation, Deviations } from "../../../backend/protocol/insight.ts";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { useDesk, useUrlState } from "../desk.ts";
import { Answered, Card, Empty, Icon, List, ListRow, Switch } from "../kit/index.ts";
import { isGivenUp, reasonOf, routeChange, shift } from "../trip/change-wording.ts";
import { useFigures } from "../use-figures.ts";

const LIMITS = [5, 25, 100];
const REASONS = {
  all: undefined,
  drivers: "replan,off-route,progress,stopped,resumed,cancelled,lost",
  forecast: "forecast",
  incidents: "incident",
};
type Kind = keyof typeof REASONS;

function DeviationRow({ deviation }: { deviation: Deviation }) {
  const { time, select } = useDesk();
  const [, setRevision] = useUrlState("trip-revision");
  const { id, revision, reason, change, vehicle, knownAt, road } = deviation;
  const isRetimed = road && !isGivenUp(reason) && change.left.length + change.joined.length === 0;
  const { name, icon, tone } = reasonOf(reason);
  return (
    <ListRow
      lead={
        <span class={`tone-${tone}`}>
          <Icon name={icon} />
        </span>
      }
      title={
        <>
          {name} <span class="hint">{vehicle?.id ?? id}</span>
        </>
      }
      detail={`${time.second(Date.parse(knownAt))} · ${isRetimed ? `Same route, on ${roadLabel(road)}` : routeChange(reason, change, 1)}`}
      value={isGivenUp(reason) ? undefined : <span title="Its arrival">{shift(change.laterS)}</span>}
      onClick={() => (select({ trip: id }), setRevision(`${revision}:${id}`))}
    />
  );
}

export function DeviationFeed() {
  const { moment, knownAt, clock, time } = useDesk();
  const [asked, setKind] = useUrlState("attention-feed");
  const kind = (asked && Object.hasOwn(REASONS, asked) ? asked : "all") as Kind;
  const [limit, setLimit] = useState(LIMITS[0]);
  const until = Math.min(moment.at, knownAt ?? Infinity);
  const isPast = until < clock.now && (!moment.live || knownAt !== undefined);
  const query = { reason: REASONS[kind], knownAt: isPast ? until : undefined, limit };
  const fetched = useFigures<Deviations>("/v1/deviations", query, { everyMs: 2000 });

  // A row that moved under the pointer or the keyboard's focus could not be picked, so the feed waits for them.
  const [isHeld, hold] = useState(false);
  const held = useRef(fetched);
  if (!isHeld || fetched.path !== held.current.path) held.current = fetched;
  const more = LIMITS.find((next) => next > limit);

  return (
    <Card
      label="Deviations"
      title="Deviations"
      subtitle={
        isHeld
          ? "Held while you are in the list"
          : `Newest first${isPast ? `, up to ${time.second(until)}` : ""}, with the change in arrival`
      }
      busy={fetched.busy}
    >
      <Switch<Kind>
        label="Whose deviations"
        options={{ all: "All", drivers: "Drivers", forecast: "Forecast", incidents: "Incidents" }}
        value={kind}
        onChange={(next) => setKind(next === "all" ? undefined : next)}
      />
      <div
        onPointerEnter={({ pointerType }) => hold(pointerType === "mouse")}
        onPointerLeave={() => hold(false)}
        onFocusIn={() => hold(true)}
        onFocusOut={() => hold(false)}
      >
        <Answered fetched={held.current} loading="Reading the log…">
          {({ deviations }) =>
            deviations.length === 0 ? (
              <Empty icon="check" title="No deviation in the day before">
                A trip appears here when its driver, the forecast or an incident changes its plan.
              </Empty>
            ) : (
              <List label="Deviations, newest first">
                {deviations.map((one) => (
                  <DeviationRow key={`${one.revision}:${one.id}`} deviation={one} />
                ))}
              </List>
            )
          }
        </Answered>
      </div>
      {(limit > LIMITS[0] || fetched.answer?.deviations.length === limit) && (
        <button
          type="button"
          class="quiet more"
          onClick={() => setLimit((fetched.answer?.deviations.length === limit && more) || LIMITS[0])}
        >
          {fetched.answer?.deviations.length === limit && more ? "Show older ones" : "Show fewer"}
        </button>
      )}
    </Card>
  );
}
