import { useMemo } from "preact/hooks";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import type { Departures, IntentBody, Policy, Suggestion } from "../../../backend/protocol/trips.ts";
import { Icon } from "../../icon.tsx";
import { useReply } from "../device/use-reply.ts";
import { distance, duration, say, time } from "../wording/phone-locale.ts";
import { Failure, Heading, Waiting } from "./parts.tsx";
import type { Proposal, When, Wish } from "./use-proposal.ts";

export const POLICIES: Policy[] = ["fastest", "shortest", "avoid-highways", "cooperative", "free-flow"];
/** A smaller delay or saving is not worth a driver's attention. */
export const NOTABLE_S = 45;
const MINUTE_MS = 60_000;
/** Departures this far to each side are compared. */
const WINDOW_MS = 60 * MINUTE_MS;

const secondsOf = ({ departAt, arriveAt }: Suggestion) => (Date.parse(arriveAt) - Date.parse(departAt)) / 1000;

/** The road that tells a route from the others: its longest, counting what they share for little. */
function mainRoadOf(route: Suggestion, routes: Suggestion[]): string | undefined {
  const shared = new Set(routes.flatMap((other) => (other === route ? [] : other.segments.map(({ id }) => id))));
  const lengths = new Map<string, number>();
  for (const { id, name, distanceM } of route.segments) {
    if (name) lengths.set(name, (lengths.get(name) ?? 0) + distanceM * (shared.has(id) ? 0.05 : 1));
  }
  return [...lengths].sort(([, a], [, b]) => b - a).at(0)?.[0];
}

/** As `datetime-local` wants it: the phone's wall time, with no zone. */
const wallTimeOf = (at: number) =>
  new Date(at - new Date(at).getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);

function BestTime({
  intent,
  route,
  now,
  onChoose,
}: {
  intent: IntentBody;
  route: Suggestion;
  now: number;
  onChoose: (at: number) => void;
}) {
  const body = useMemo(() => {
    const { departAt, arriveBy, ...rest } = intent;
    const leavesAt = Date.parse(route.departAt);
    const from = leavesAt - WINDOW_MS > now ? leavesAt - WINDOW_MS : undefined;
    return { ...rest, from, to: Math.max(now + MINUTE_MS, leavesAt + (arriveBy === undefined ? WINDOW_MS : 0)) };
  }, [route]);
  const { answer, loading } = useReply<Departures>("/v1/routes/departures", body);
  if (!answer || loading) return <p class="best" />;
  const savedS = secondsOf(route) - answer.best.durationS;
  const at = Date.parse(answer.best.departAt);
  return savedS >= NOTABLE_S ? (
    <button class="best" onClick={() => onChoose(at)}>
      <Icon name="clock" />
      {say("bestAt", { at: time(at, now), time: duration(savedS) })}
    </button>
  ) : (
    <p class="best">
      <Icon name="check" />
      {say((intent.departAt ?? intent.arriveBy) === undefined ? "bestNow" : "bestThen")}
    </p>
  );
}

function RouteChoice({
  route,
  routes,
  chosen,
  now,
  onChoose,
}: {
  route: Suggestion;
  routes: Suggestion[];
  chosen: boolean;
  now: number;
  onChoose: () => void;
}) {
  const road = roadLabel(mainRoadOf(route, routes));
  // Time gained elsewhere can put the total below one delay, which the map would then show beside "no delays".
  const delayS = Math.max(route.delayS, route.delays.at(0)?.delayS ?? 0);
  const worst = roadLabel(route.delays.find(({ name }) => name)?.name);
  const [from, to] = [time(route.arrival.earliest), time(route.arrival.latest)];
  return (
    <label class="route-choice">
      <input type="radio" name="route" checked={chosen} onChange={onChoose} />
      <strong>{duration(secondsOf(route))}</strong>
      <span>
        {time(route.departAt, now)} – {time(route.arriveAt)}
      </span>
      <small>{[distance(route.distanceM), ...(road ? [say("via", { road })] : [])].join(" · ")}</small>
      {delayS >= NOTABLE_S ? (
        <small class="slow">{[say("delay", { time: duration(delayS) }), ...(worst ? [worst] : [])].join(" · ")}</small>
      ) : (
        chosen && <small class="clear">{say("noDelays")}</small>
      )}
      {chosen && from !== to && <small>{say("arrivalRange", { from, to })}</small>}
    </label>
  );
}

interface Props {
  wish: Wish;
  proposal: Proposal;
  now: number;
  /** What to call the start if the driver has chosen none. */
  here: string;
  /** `divert` changes the trip that is under way. */
  mode: "drive" | "desk" | "divert";
  booking: { busy: boolean; error?: unknown };
  onWish: (wish: Wish) => void;
  onChooseStart: () => void;
  onGo: (simulated: boolean) => void;
  onClose: () => void;
}

export function Plan({ wish, proposal, now, here, mode, booking, onWish, onChooseStart, onGo, onClose }: Props) {
  const { intent, reply, routes, chosen, choose, start, destination } = proposal;
  const { when } = wish;
  const setKind = (kind: When["kind"]) => {
    const leadMs = kind === "arriveBy" ? WINDOW_MS + 1000 * (routes ? secondsOf(routes[chosen]) : 0) : 15 * MINUTE_MS;
    const at = Math.ceil((now + leadMs) / (5 * MINUTE_MS)) * 5 * MINUTE_MS;
    onWish({ ...wish, when: kind === "now" ? { kind } : { kind, at } });
  };
  const disabled = !routes || booking.busy;

  return (
    <section class="sheet" aria-label={say("routes")}>
      <Heading title={destination?.name ?? say("pointOnMap")} onClose={onClose}>
        {mode !== "divert" && (
          <button class="from" onClick={onChooseStart}>
            {say("from", { place: start ? (start.name ?? say("pointOnMap")) : here })}
          </button>
        )}
      </Heading>
      <div class="choices">
        {mode !== "divert" && (
          <select
            aria-label={say("when")}
            value={when.kind}
            onChange={(event) => setKind(event.currentTarget.value as When["kind"])}
          >
            {(["now", "departAt", "arriveBy"] as const).map((kind) => (
              <option value={kind}>{say(kind)}</option>
            ))}
          </select>
        )}
        <select
          aria-label={say("policy")}
          value={wish.policy}
          onChange={(event) => onWish({ ...wish, policy: event.currentTarget.value as Policy })}
        >
          {POLICIES.map((policy) => (
            <option value={policy}>{say(policy)}</option>
          ))}
        </select>
        {when.kind !== "now" && (
          <input
            key={when.kind}
            type="datetime-local"
            aria-label={say(when.kind)}
            min={wallTimeOf(now)}
            max="9998-12-31T00:00"
            value={wallTimeOf(when.at)}
            onChange={({ currentTarget: { value } }) => {
              // A year that is still being typed is in antiquity.
              const at = new Date(value).getTime();
              if (at > 0) onWish({ ...wish, when: { ...when, at } });
            }}
          />
        )}
      </div>
      <div class="scrolls">
        {reply.loading && <Waiting text={say("findingRoutes")} />}
        {reply.error !== undefined && <Failure error={reply.error} onRetry={reply.retry} />}
        <div role="radiogroup" aria-label={say("routes")}>
          {routes?.map((route, index) => (
            <RouteChoice {...{ route, routes, now }} chosen={index === chosen} onChoose={() => choose(index)} />
          ))}
        </div>
      </div>
      {intent && routes && mode !== "divert" && (
        <BestTime
          {...{ intent, now }}
          route={routes[0]}
          onChoose={(at) => onWish({ ...wish, when: { kind: "departAt", at } })}
        />
      )}
      {booking.error !== undefined && <Failure error={booking.error} />}
      <footer class="actions">
        {mode !== "divert" && (
          <button class={mode === "desk" ? "primary" : ""} disabled={disabled} onClick={() => onGo(true)}>
            {mode === "desk" && <Icon name="play" />}
            {say("simulate")}
          </button>
        )}
        {(mode !== "desk" || when.kind !== "now") && (
          <button class={mode === "desk" ? "" : "primary"} disabled={disabled} onClick={() => onGo(false)}>
            <Icon name={when.kind === "now" ? "go" : "clock"} />
            {say(mode === "divert" ? "goThere" : when.kind === "now" ? "start" : "book")}
          </button>
        )}
      </footer>
    </section>
  );
}
