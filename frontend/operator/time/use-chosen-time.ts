import { useMemo, useRef } from "preact/hooks";
import type { ViewFeed } from "../../api/view-feed.ts";
import { useFeed } from "../../api/use-feed.ts";
import type { Desk } from "../desk.ts";
import { placeWindow, SPANS, windowOf, type Span } from "../moment.ts";
import { changeAddress, readAddress, useUrlState } from "../shell/address.ts";

/** The times that the API takes as Unix milliseconds, with room for a window round them. */
const EARLIEST = Date.UTC(1974, 0, 1);
const LATEST = Date.UTC(9000, 0, 1);

export function isShowable(time: number | undefined): time is number {
  return time !== undefined && time >= EARLIEST && time <= LATEST;
}

function readTime(text: string | undefined): number | undefined {
  // A space is the + of an offset that was typed into the address as it stands.
  const time = /^\d+$/.test(text ?? "") ? Number(text) : Date.parse(text?.replace(/ (?=\d\d:?\d\d$)/, "+") ?? "");
  return isShowable(time) ? time : undefined;
}

function writeTime(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString().replace(".000", "");
}

const spanOf = (id: string | undefined) => SPANS.find((span) => span.id === id) ?? SPANS[0];

export interface ChosenTime extends Pick<
  Desk,
  "at" | "moment" | "knownAt" | "difference" | "dataset" | "source" | "setDataset"
> {
  span: Span;
  setSpan: (span: Span) => void;
  /** `step: false` is for a drag or for playing, which the back button should not retrace. */
  setAt: (at: number | undefined, options?: { step?: boolean }) => void;
  setReplay: (knownAt: number | undefined, difference?: boolean, options?: { step?: boolean }) => void;
}

/** Which instant is shown, and of which source. All of it is in the URL. */
export function useChosenTime(clock: Desk["clock"], feed: ViewFeed, hasBeliefs = true): ChosenTime {
  const chosenAt = readTime(useUrlState("at")[0]);
  const span = spanOf(useUrlState("span")[0]);
  const placed = placeWindow(span, clock.now, chosenAt, readTime(useUrlState("from")[0]));
  const dataset = useUrlState("dataset")[0] || undefined;
  const known = readTime(useUrlState("known")[0]);
  const knownAt = hasBeliefs && dataset === undefined && known !== undefined ? Math.min(known, clock.now) : undefined;
  const difference = useUrlState("difference")[0] !== undefined && knownAt !== undefined;
  const source = useMemo(
    () => (dataset === undefined ? (knownAt === undefined ? {} : { knownAt }) : { dataset }),
    [dataset, knownAt],
  );

  // The CTI as it was at `knownAt` comes with the frames. Until one has, it is taken to have trailed as it does now.
  const told = useFeed(feed, ({ shown }) =>
    shown?.view.knownAt === undefined ? "" : `${shown.view.knownAt} ${shown.header.finalUntil}`,
  );
  const [toldOf, toldCti] = told.split(" ").map(Number);
  const at = chosenAt ?? clock.now;
  const range = windowOf(span, clock.now, placed);
  const believed =
    knownAt === undefined
      ? undefined
      : { now: knownAt, finalUntil: toldOf === knownAt ? toldCti : knownAt - (clock.now - clock.finalUntil) };
  const finalUntil = dataset === undefined ? clock.finalUntil : Math.max(at, range.to) + 1;
  const moment = { at, live: chosenAt === undefined, now: clock.now, finalUntil, ...believed, ...range };

  const now = useRef(0);
  now.current = clock.now;
  const setters = useMemo<Pick<ChosenTime, "setAt" | "setSpan" | "setReplay" | "setDataset">>(
    () => ({
      setAt(time, options) {
        if (time !== undefined && !isShowable(time)) return;
        const present = spanOf(readAddress("span"));
        const before = placeWindow(present, now.current, readTime(readAddress("at")), readTime(readAddress("from")));
        changeAddress(
          { at: writeTime(time), from: writeTime(placeWindow(present, now.current, time, before)) },
          options,
        );
      },
      setSpan: ({ id }) => changeAddress({ span: id === SPANS[0].id ? undefined : id, from: undefined }),
      setReplay(time, differs, options) {
        const replays = time !== undefined;
        changeAddress(
          {
            known: writeTime(time),
            difference: replays && differs ? "1" : undefined,
            ...(replays && { dataset: undefined }),
          },
          options,
        );
      },
      setDataset: (name) => changeAddress({ dataset: name, known: undefined, difference: undefined }),
    }),
    [],
  );

  return { at, moment, knownAt, difference, dataset, source, span, ...setters };
}
