import type { ApiDocument, SocketMessage } from "./document.ts";
import { Fields } from "./fields.tsx";

/** One message of a socket, which the client emits or listens for. */
export function MessageRow({ message, api, hidden }: { message: SocketMessage; api: ApiDocument; hidden: boolean }) {
  const { name, from, summary, description, payload, acknowledgement } = message;
  const parts = Object.entries({ Message: payload, Acknowledgement: acknowledgement });
  return (
    <details class="operation" id={`socket-${name}`} hidden={hidden}>
      <summary>
        <b class={`method tone-${from === "client" ? "good" : "accent"}`}>{from === "client" ? "EMIT" : "ON"}</b>
        <code class="name">{name}</code>
        <span>{summary}</span>
      </summary>
      <div class="insides">
        {description && <p class="across">{description}</p>}
        {!payload && <p class="across">The manual's page on events describes it, under "The map's feed".</p>}
        {parts.map(
          ([title, schema]) =>
            schema && (
              <div key={title}>
                <h3 class="eyebrow">{title}</h3>
                <Fields schema={schema} api={api} />
              </div>
            ),
        )}
      </div>
    </details>
  );
}
