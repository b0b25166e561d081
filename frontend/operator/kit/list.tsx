import type { ComponentChildren } from "preact";

export function List({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <ul class="list" aria-label={label}>
      {children}
    </ul>
  );
}

interface Props {
  title: ComponentChildren;
  /** A second line. */
  detail?: ComponentChildren;
  /** Before the title: an icon or a rank. */
  lead?: ComponentChildren;
  /** At the end: a figure or a badge. */
  value?: ComponentChildren;
  /** From 0 to 1: a bar beside the value. */
  share?: number;
  selected?: boolean;
  onClick?: () => void;
  /** Buttons of their own, after the row. */
  actions?: ComponentChildren;
}

export function ListRow({ title, detail, lead, value, share, selected, onClick, actions }: Props) {
  const content = (
    <>
      {lead !== undefined && <span class="lead">{lead}</span>}
      <span class="words">
        <span>{title}</span>
        {detail && <small>{detail}</small>}
      </span>
      {share !== undefined && <i class="share" style={{ "--share": share }} />}
      {value !== undefined && <b>{value}</b>}
    </>
  );
  return (
    <li>
      {onClick ? (
        <button type="button" class="list-row" aria-current={selected} onClick={onClick}>
          {content}
        </button>
      ) : (
        <div class="list-row">{content}</div>
      )}
      {actions}
    </li>
  );
}
