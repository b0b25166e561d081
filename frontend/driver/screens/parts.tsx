import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "../../icon.tsx";
import { isFinal } from "../drive/outbox.ts";
import { say, sayFailure } from "../wording/phone-locale.ts";

interface Action {
  icon: IconName;
  label: string;
  onClick: () => void;
}

export function RoundButton({ icon, label, onClick }: Action) {
  return (
    <button type="button" class="round" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function Tile({ icon, label, onClick, danger }: Action & { danger?: boolean }) {
  return (
    <button class={danger ? "tile danger" : "tile"} onClick={onClick}>
      <Icon name={icon} />
      {label}
    </button>
  );
}

export function Row({ icon, label, detail, aside, onClick }: Action & { detail?: string; aside?: string }) {
  return (
    <li>
      <button class="row" onClick={onClick}>
        <Icon name={icon} />
        <span class="lines">
          <b>{label}</b>
          {detail && <small>{detail}</small>}
        </span>
        {aside && <small>{aside}</small>}
      </button>
    </li>
  );
}

export function Heading({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children?: ComponentChildren;
}) {
  return (
    <header class="heading-row">
      <div class="lines">
        <h1>{title}</h1>
        {children}
      </div>
      <RoundButton icon="close" label={say("close")} onClick={onClose} />
    </header>
  );
}

export function Waiting({ text }: { text: string }) {
  return (
    <p class="waiting" role="status">
      <span class="spinner" />
      {text}
    </p>
  );
}

export function Failure({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  return (
    <p class="note failure" role="alert">
      <Icon name="alert" />
      <span>{sayFailure(error)}</span>
      {onRetry && !isFinal(error) && <button onClick={onRetry}>{say("retry")}</button>}
    </p>
  );
}

/** Shown until the map has loaded. */
export function Splash({ failed }: { failed: boolean }) {
  return (
    <main class="splash">
      <Waiting text={say(failed ? "unreachable" : "loading")} />
    </main>
  );
}

export function Credit({ text }: { text: string }) {
  return (
    <a class="credit" href="https://www.openstreetmap.org/copyright" target="_blank" rel="noreferrer">
      {text}
    </a>
  );
}
