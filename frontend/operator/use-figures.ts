/** How the panels ask for figures that are costly to make. */
import { useEffect, useRef, useState } from "preact/hooks";
import { withQuery } from "../api/requests.ts";
import { useAnswer, type Fetched } from "../api/use-answer.ts";
import { useDesk } from "./desk.ts";

const STEPS_S = [10, 15, 30, 60, 120, 180, 300, 600, 900, 1800, 3600, 7200];
const MOST_STEPS = 125;
/** After a slow answer the next question waits, so that playing a large city's history does not keep its store busy. */
const SLOW_MS = 1000;
const REST_FACTOR = 3;
const LONGEST_REST_MS = 15_000;

export type Query = Record<string, string | number | undefined>;

/** Follows a value, but changes at most once in a while. The last change is never lost. */
export function usePaced<Value>(value: Value, everyMs: number): Value {
  const [paced, setPaced] = useState(value);
  const changedAt = useRef(-Infinity);
  useEffect(() => {
    if (value === paced) return;
    const change = () => {
      changedAt.current = performance.now();
      setPaced(value);
    };
    const timer = setTimeout(change, Math.max(0, changedAt.current + everyMs - performance.now()));
    return () => clearTimeout(timer);
  }, [value]);
  return paced;
}

interface Options {
  /** How often at most it is fetched again because the log has moved. */
  everyMs?: number;
  /** A new value fetches it again at once. */
  changes?: unknown;
}

export interface Figures<Answer> extends Fetched<Answer> {
  /** The answer is still that of another question. */
  busy: boolean;
}

/** No `path`, no answer. What was believed at a moment that has passed is fetched only once. */
export function useFigures<Answer>(path: string | undefined, query: Query, options: Options = {}): Figures<Answer> {
  const { everyMs = 4000, changes } = options;
  const { version, clock } = useDesk();
  const isSettled = typeof query.knownAt === "number" && query.knownAt < clock.now;
  const moves = useRef({ version, count: 0 });
  if (moves.current.version !== version) moves.current = { version, count: moves.current.count + 1 };
  const paced = usePaced(moves.current.count, everyMs);
  const wanted = path && withQuery(path, query);
  const last = useRef({ path: wanted, askedAt: performance.now(), tookMs: 0, answered: wanted === undefined });
  const asked = usePaced(
    wanted,
    last.current.tookMs > SLOW_MS ? Math.min(LONGEST_REST_MS, REST_FACTOR * last.current.tookMs) : 0,
  );
  const fetched = useAnswer<Answer>(wanted && asked, {
    version: isSettled ? "settled" : JSON.stringify([paced, changes]),
  });
  if (fetched.path === last.current.path && !last.current.answered) {
    last.current = { ...last.current, tookMs: performance.now() - last.current.askedAt, answered: true };
  }
  if (asked !== last.current.path) {
    // A question that is overtaken before its answer has taken at least this long.
    const tookMs = last.current.answered
      ? last.current.tookMs
      : Math.max(last.current.tookMs, performance.now() - last.current.askedAt);
    last.current = { path: asked, askedAt: performance.now(), tookMs, answered: asked === undefined };
  }
  return wanted ? { ...fetched, busy: fetched.path !== wanted } : { busy: false };
}

/** The chosen time as a query. The present goes unnamed, so that all who watch it ask the same and share an answer. */
export function useInstant(): { at?: number; knownAt?: number } {
  const { moment, knownAt } = useDesk();
  return moment.live && knownAt === undefined ? {} : { at: moment.at, knownAt };
}

/** A range in round steps, few enough for a chart. */
export function inSteps(from: number, to: number): { from: number; to: number; stepS: number } {
  const stepS = STEPS_S.find((seconds) => (to - from) / 1000 / seconds <= MOST_STEPS) ?? STEPS_S[STEPS_S.length - 1];
  const stepMs = stepS * 1000;
  return { from: Math.floor(from / stepMs) * stepMs, to: Math.ceil(to / stepMs) * stepMs, stepS };
}
