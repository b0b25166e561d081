import { useEffect, useState } from "preact/hooks";
import type { IntentBody, Policy, ReportBody, Trip } from "../../../backend/protocol/trips.ts";
import type { Position } from "../../../backend/protocol/values.ts";
import { explain, get, post, tripPath, type Failure } from "../../api/requests.ts";
import { follow, type EventSocket } from "../../api/subscriptions.ts";
import type { Moment } from "../moment.ts";

interface State {
  /** What the next click on the map means. */
  picking?: "start" | "destination" | "new-destination";
  start?: Position;
  trip?: Trip;
  /** The revision seen before this one. */
  earlier?: Trip;
  waiting?: boolean;
  failure?: Failure;
}

export interface Booking extends State {
  policy: Policy;
  /** When a trip booked now would leave, if not at once. */
  departAt?: number;
  begin: () => void;
  pick: (position: Position) => void;
  stopPicking: () => void;
  choosePolicy: (policy: Policy) => void;
  changeDestination: () => void;
  cancel: () => void;
  close: () => void;
}

export function isOver({ status }: Trip): boolean {
  return status === "arrived" || status === "cancelled" || status === "lost";
}

/** An answer to a report and one to a refresh may cross, and either may come after the user has moved on. */
function revised(state: State, trip: Trip): State {
  if (state.trip?.id !== trip.id || state.trip.revision > trip.revision) return state;
  return { ...state, trip, earlier: trip.revision > state.trip.revision ? state.trip : state.earlier };
}

/** The one trip that the user is booking or following. */
export function useBooking(socket: EventSocket, { at, now }: Moment): Booking {
  const [state, setState] = useState<State>({});
  const [policy, setPolicy] = useState<Policy>("fastest");
  const { picking, start, trip, waiting } = state;
  const departAt = at > now ? at : undefined;
  const change = (changes: State) => setState((last) => ({ ...last, ...changes }));

  // A failed refresh needs no words of its own: the page says when the connection is lost, and refreshes on its return.
  const refresh = () => {
    if (!trip) return;
    get<Trip>(tripPath(trip.id)).then(
      (fresh) => setState((last) => revised(last, fresh)),
      () => undefined,
    );
  };
  useEffect(() => {
    if (!trip) return;
    return follow(
      socket,
      { trip: trip.id },
      {
        onEvents: (events) => events.some(({ kind }) => kind !== "cti") && refresh(),
        onRefused: (failure) => change({ failure }),
      },
    );
  }, [socket, trip?.id]);
  // Departing and arriving on time change the status without any event.
  useEffect(refresh, [
    trip && now >= Date.parse(trip.departAt),
    trip && now >= Date.parse(trip.arriveAt),
    socket.connected,
  ]);

  const book = (intent: IntentBody) => {
    change({ waiting: true, failure: undefined });
    post<Trip>("/v1/trips", intent).then(
      (booked) => setState({ trip: booked }),
      // Either end may be at fault, so both are picked again.
      (error) => setState((last) => (last.picking ? { picking: "start", failure: explain(error) } : last)),
    );
  };
  const report = (body: ReportBody) => {
    if (!trip) return;
    change({ waiting: true, failure: undefined });
    post<Trip>(tripPath(trip.id, "/reports"), body).then(
      (fresh) =>
        setState((last) =>
          last.trip?.id === fresh.id ? { ...revised(last, fresh), waiting: false, picking: undefined } : last,
        ),
      (error) => change({ waiting: false, failure: explain(error) }),
    );
  };

  return {
    ...state,
    policy: trip?.policy ?? policy,
    departAt,
    begin: () => setState({ picking: "start" }),
    pick(position) {
      if (waiting) return;
      if (picking === "new-destination") report({ kind: "replan", destination: position });
      else if (start) book({ start, destination: position, policy, departAt });
      else setState({ picking: "destination", start: position });
    },
    stopPicking: () => change({ picking: undefined, start: undefined, failure: undefined }),
    choosePolicy(chosen) {
      setPolicy(chosen);
      report({ kind: "replan", policy: chosen });
    },
    changeDestination: () => change({ picking: "new-destination", failure: undefined }),
    cancel: () => report({ kind: "cancelled" }),
    close: () => setState({}),
  };
}
