import { useEffect, useRef, useState } from "preact/hooks";
import { nameOf, type ApiDocument, type Content, type Operation } from "./document.ts";
import { Fields } from "./fields.tsx";
import type { Setting } from "./sample.ts";
import { Trial } from "./trial.tsx";

const TONES: Record<string, string> = { GET: "accent", POST: "good", DELETE: "danger" };

function Body({ content = {}, api }: { content?: Content; api: ApiDocument }) {
  const [{ schema } = {}] = Object.values(content);
  return (
    <>
      <p class="hint">{Object.keys(content).join(", ")}</p>
      {schema && schema.type !== "string" && <Fields schema={schema} api={api} />}
    </>
  );
}

function Reference({ operation, api }: { operation: Operation; api: ApiDocument }) {
  const { description, requestBody, responses } = operation;
  return (
    <div class="reference">
      <p>{description}</p>
      {requestBody && (
        <div>
          <h3 class="eyebrow">Request</h3>
          <Body content={requestBody.content} api={api} />
        </div>
      )}
      <h3 class="eyebrow">Answers</h3>
      {Object.entries(responses).map(([status, given]) => {
        const { description, content } = api.components.responses[nameOf(given) ?? ""] ?? given;
        return (
          <details key={status} open={status === "200" && !requestBody}>
            <summary>
              <b>{status === "default" ? "Others" : status}</b> {description}
            </summary>
            <Body content={content} api={api} />
          </details>
        );
      })}
    </div>
  );
}

/** One route. Its insides are made when it is first opened, and keep what was typed from then on. */
export function OperationRow(props: { operation: Operation; setting: Setting; apiKey: string; hidden: boolean }) {
  const { operationId, method, path, summary } = props.operation;
  const [linked] = useState(location.hash === `#${operationId}`);
  const [seen, setSeen] = useState(linked);
  const row = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    if (linked && row.current) Object.assign(row.current, { open: true }).scrollIntoView();
  }, [linked]);
  const onToggle = () => {
    if (!row.current?.open) return;
    setSeen(true);
    history.replaceState(null, "", `#${operationId}`);
  };
  return (
    <details class="operation" id={operationId} ref={row} hidden={props.hidden} onToggle={onToggle}>
      <summary>
        <b class={`method tone-${TONES[method] ?? "warning"}`}>{method}</b>
        <code class="name">{path}</code>
        <span>{summary}</span>
      </summary>
      {seen && (
        <div class="insides">
          <Reference operation={props.operation} api={props.setting.api} />
          <Trial operation={props.operation} setting={props.setting} apiKey={props.apiKey} />
        </div>
      )}
    </details>
  );
}
