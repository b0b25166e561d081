import type { Step } from "./step.ts";

/** What becomes of one row that waits at a step: after each further box, the work spent and the rows left of it. */
export type Outlook = readonly { costMs: number; rows: number }[];

const FRESH_MS = 2000;

/** Works out outlooks from the profiles, and keeps each for a while, since a step may have a thousand readers. */
export class Outlooks<Payload> {
  readonly #known = new WeakMap<Step<Payload>, { outlook: Outlook; at: number; rows: number }>();

  of(step: Step<Payload>, now: number): Outlook {
    const known = this.#known.get(step);
    const rows = step.profile.rowsIn.total;
    if (known && now - known.at < FRESH_MS && rows <= known.rows * 2) return known.outlook;
    const outlook = this.#workOut(step, now);
    this.#known.set(step, { outlook, at: now, rows });
    return outlook;
  }

  #workOut({ profile, readers }: Step<Payload>, now: number): Outlook {
    const { costMs, selectivity } = profile;
    const branches = [...readers.all].map(({ to, share }) => ({ rows: selectivity * share, onward: this.of(to, now) }));
    const outlook = [{ costMs, rows: branches.reduce((sum, { rows }) => sum + rows, 0) }];
    const depth = branches.reduce((most, { onward }) => Math.max(most, onward.length), 0);
    for (let level = 0; level < depth; level++) {
      const point = { costMs, rows: 0 };
      for (const { rows, onward } of branches) {
        const next = onward[Math.min(level, onward.length - 1)];
        point.costMs += rows * next.costMs;
        point.rows += rows * next.rows;
      }
      outlook.push(point);
    }
    return outlook;
  }
}
