import type { Zone } from "../../../backend/protocol/catalog.ts";
import type { Query } from "../../../backend/protocol/queries.ts";
import type { Trip } from "../../../backend/protocol/trips.ts";
import { get, tripPath } from "../../api/requests.ts";
import { useDesk, useUrlState, type Desk } from "../desk.ts";
import { Answered, Badge, Button, Card, CertaintyBadge, Empty, Failed, Icon, List, ListRow } from "../kit/index.ts";
import { showStanding } from "../queries/console-address.ts";
import { boxOfPlaces, placeNamed, placeOf } from "../queries/places.ts";
import { textsIn } from "../queries/query-text.ts";
import { hasStopped, resume, titleOf, useStanding } from "../queries/standing.ts";
import { useWrite } from "../queries/use-write.ts";
import { counted, figure } from "../wording.ts";
import { AlertForm } from "./alert-form.tsx";
import "./alerts.css";
import type { Alert } from "./spells.ts";
import { KEPT_MS, watched } from "./watch.ts";
import { whatOf, whenOf } from "./wording.ts";

const MOST_LISTED = 40;

interface Listed {
  alert: Alert;
  query: Query;
}

/** The place is the row's own, or else one that the query names, or else the way of the row's trip. */
async function jumpTo({ alert, query }: Listed, { network, clock, setAt, focus, select }: Desk): Promise<void> {
  const { start, end, values } = alert;
  setAt(start <= clock.now && clock.now < end ? undefined : start);
  const gazetteer = { network, ...(await get<{ zones: Zone[] }>("/v1/zones")) };
  const place = placeOf(values, query.columns, start, gazetteer) ?? placeNamed(textsIn(query.cql ?? ""), gazetteer);
  if (place) {
    focus(boxOfPlaces([place], network));
    if (place.segments.length > 0)
      select(place.road ? { road: place.road } : { segment: network.ids[place.segments[0]] }, { open: false });
  } else if (typeof values.trip === "string") {
    const { geometry } = await get<Trip>(tripPath(values.trip));
    select({ trip: values.trip }, { open: false });
    focus(network.boxAround(geometry.coordinates));
  }
}

function AlertList({ title, listed }: { title: string; listed: Listed[] }) {
  const desk = useDesk();
  const { time, clock, toast } = desk;
  if (listed.length === 0) return null;

  return (
    <Card title={title} actions={<span class="hint">{figure(listed.length)}</span>}>
      <List label={title}>
        {listed.slice(0, MOST_LISTED).map(({ alert, query }) => {
          const { id, start, end, withdrawnAt } = alert;
          const tone =
            withdrawnAt !== undefined || end <= clock.now ? "neutral" : start <= clock.now ? "danger" : "warning";
          const what = whatOf(alert, query.columns, time);
          return (
            <ListRow
              key={id}
              lead={
                <span class={`alert-sign tone-${tone}`}>
                  <Icon name={withdrawnAt === undefined ? "alert" : "closure"} />
                </span>
              }
              title={withdrawnAt === undefined ? <b>{titleOf(query)}</b> : <s>{titleOf(query)}</s>}
              detail={
                <>
                  <span class={`alert-when tone-${tone}`}>
                    {withdrawnAt === undefined
                      ? `${time.minute(start)}, ${whenOf(alert, clock.now)}`
                      : `Was due at ${time.minute(start)}. The forecast changed at ${time.minute(withdrawnAt)}.`}
                  </span>
                  {what}
                  {watched.get()[query.id]?.approximate && " (approximate)"}
                  {hasStopped(query) && " (out of date)"}
                </>
              }
              value={
                withdrawnAt === undefined ? (
                  <CertaintyBadge at={Math.max(start, Math.min(end, clock.now))} />
                ) : (
                  <Badge>Withdrawn</Badge>
                )
              }
              onClick={() =>
                void jumpTo({ alert, query }, desk).catch(() => toast("Its place could not be looked up", "warning"))
              }
            />
          );
        })}
      </List>
      {listed.length > MOST_LISTED && <p class="hint">And {counted(listed.length - MOST_LISTED, "other")}.</p>}
    </Card>
  );
}

function Alerts({ queries, onNew }: { queries: Query[]; onNew: () => void }) {
  const { now } = useDesk().clock;
  const all = watched.use();
  const { failure, write } = useWrite();
  const listed = queries
    .flatMap((query) => all[query.id]?.alerts.map((alert) => ({ alert, query })) ?? [])
    .filter(({ alert: { end, withdrawnAt = end } }) => withdrawnAt > now - KEPT_MS)
    .sort((a, b) => a.alert.start - b.alert.start);
  const standing = listed.filter(({ alert }) => alert.withdrawnAt === undefined);
  const coming = standing.filter(({ alert }) => alert.end > now);
  const withdrawn = listed.filter(({ alert }) => alert.withdrawnAt !== undefined);
  const troubleOf = (query: Query) => (hasStopped(query) ? `Stopped. ${query.message ?? ""}` : all[query.id]?.trouble);
  const troubled = queries.filter(troubleOf);
  const rules = (title: string, shown: Query[]) =>
    shown.length > 0 && (
      <Card title={title} actions={<span class="hint">{figure(shown.length)}</span>}>
        {failure && shown === troubled && <Failed failure={failure} />}
        <List label={title}>
          {shown.slice(0, MOST_LISTED).map((query) => (
            <ListRow
              key={query.id}
              lead={<Icon name="bell" />}
              title={titleOf(query)}
              detail={troubleOf(query) && <span class="tone-danger">{troubleOf(query)}</span>}
              onClick={() => showStanding(query)}
              actions={hasStopped(query) && <Button onClick={() => write(() => resume(query.id))}>Resume</Button>}
            />
          ))}
        </List>
      </Card>
    );

  const add = (
    <Button kind="primary" icon="plus" onClick={onNew}>
      New alert
    </Button>
  );

  if (queries.length === 0) {
    return (
      <Empty icon="bell" title="No alerts are set" action={add}>
        You are told before an alert comes true, and again if the forecast changes.
      </Empty>
    );
  }
  return (
    <>
      <Card>{add}</Card>
      {rules("Not being watched", troubled)}
      {coming.length === 0 && troubled.length < queries.length && (
        <Card>
          <Empty icon="check" title="Nothing is expected">
            By the trips booked so far, no alert will come true.
          </Empty>
        </Card>
      )}
      <AlertList title="Now and ahead" listed={coming} />
      <AlertList title="Withdrawn" listed={withdrawn.sort((a, b) => b.alert.withdrawnAt! - a.alert.withdrawnAt!)} />
      <AlertList title="Over" listed={standing.filter(({ alert }) => alert.end <= now).reverse()} />
      {rules(
        "Watching for",
        queries.filter((query) => !troubleOf(query)),
      )}
    </>
  );
}

export function AlertsPanel() {
  const { network, selection } = useDesk();
  const [drafting, draft] = useUrlState("alerts-new");
  const fetched = useStanding();
  const selected = selection.road ?? network.names[network.indexOf(selection.segment ?? "") ?? -1] ?? "";
  if (drafting !== undefined) return <AlertForm road={drafting} onClose={() => draft(undefined)} />;
  return (
    <Answered fetched={fetched}>
      {({ queries }) => <Alerts queries={queries.filter(({ alert }) => alert)} onNew={() => draft(selected)} />}
    </Answered>
  );
}
