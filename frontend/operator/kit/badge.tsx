import type { ComponentChildren } from "preact";
import { useDesk, type Tone } from "../desk.ts";
import { CERTAINTIES, certaintyOf, type Certainty } from "../moment.ts";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

/** Says whether a figure is final, provisional or forecast. Default: a figure of the chosen time. */
export function CertaintyBadge({ at, certainty, testId }: { at?: number; certainty?: Certainty; testId?: string }) {
  const { moment } = useDesk();
  const shown = certainty ?? certaintyOf({ ...moment, at: at ?? moment.at });
  return (
    <span class={`badge certainty ${shown}`} title={CERTAINTIES[shown].meaning} data-testid={testId}>
      {CERTAINTIES[shown].name}
    </span>
  );
}

/** A number of things that wait, for the corner of a button in the rail. Nothing is shown for none. */
export function Tally({ count }: { count: number }) {
  return count > 0 ? <span class="tally">{count > 99 ? "99+" : count}</span> : null;
}
