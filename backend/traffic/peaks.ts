export interface Interval {
  start: number;
  end: number;
  count: number;
}

/** The peak count of each step after `from`, for charts that have fewer pixels than a timeline has intervals. */
export function peaks(timeline: readonly Interval[], from: number, to: number, stepMs: number): Interval[] {
  const steps: Interval[] = [];
  const add = (start: number, end: number, count: number) => {
    const last = steps.at(-1);
    if (last?.end === start && last.count === count) last.end = end;
    else if (start < end) steps.push({ start, end, count });
  };
  // The last step that was reached stays open, since the next interval may reach it too.
  let open: Interval = { start: from, end: from, count: 0 };
  for (const { start, end, count } of timeline) {
    let first = from + Math.floor((start - from) / stepMs) * stepMs;
    const last = from + Math.floor((end - 1 - from) / stepMs) * stepMs;
    if (first < open.end) {
      open.count = Math.max(open.count, count);
      if (last < open.end) continue;
      first = open.end;
    }
    add(open.start, open.end, open.count);
    add(first, last, count);
    open = { start: last, end: Math.min(to, last + stepMs), count };
  }
  add(open.start, open.end, open.count);
  return steps;
}
