import type { ComponentChildren } from "preact";
import type { Failure } from "../../api/requests.ts";
import type { Fetched } from "../../api/use-answer.ts";
import type { Tone } from "../desk.ts";
import { Icon, type IconName } from "../../icon.tsx";

interface EmptyProps {
  title: string;
  icon?: IconName;
  /** What the user can do about it. */
  children?: ComponentChildren;
  action?: ComponentChildren;
}

export function Empty({ title, icon = "info", children, action }: EmptyProps) {
  return (
    <div class="state">
      <Icon name={icon} />
      <b>{title}</b>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function Loading({ children = "Loading…" }: { children?: ComponentChildren }) {
  return (
    <div class="state" role="status">
      <span class="spinner" />
      <p>{children}</p>
    </div>
  );
}

/** A sentence on a tinted ground. One of danger is announced at once. */
export function Notice({ tone = "accent", children }: { tone?: Tone; children: ComponentChildren }) {
  return (
    <p class={`notice tone-${tone}`} role={tone === "danger" ? "alert" : "status"}>
      {children}
    </p>
  );
}

export function Failed({ failure }: { failure: Failure }) {
  return (
    <Notice tone="danger">
      <b>{failure.title}.</b> {failure.detail}
    </Notice>
  );
}

interface AnsweredProps<Answer> {
  fetched: Fetched<Answer>;
  loading?: string;
  children: (answer: Answer) => ComponentChildren;
}

/** Shows the latest answer of `useAnswer`, or until there is one, that it is loading or why it failed. */
export function Answered<Answer>({ fetched: { answer, failure }, loading, children }: AnsweredProps<Answer>) {
  if (answer !== undefined) return <>{children(answer)}</>;
  return failure ? <Failed failure={failure} /> : <Loading>{loading}</Loading>;
}

export function Progress({ label, done, total }: { label: string; done: number; total: number }) {
  return (
    <label class="progress">
      <span>
        {label} {total > 0 && <b>{Math.floor((100 * done) / total)} %</b>}
      </span>
      {total > 0 ? <progress value={done} max={total} /> : <progress />}
    </label>
  );
}
