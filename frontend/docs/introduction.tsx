/** As much of Markdown as the document's own description uses. */
import { Inline } from "./inline.tsx";

function Block({ text }: { text: string }) {
  const lines = text.split("\n");
  if (text.startsWith("```")) return <pre class="answer">{lines.slice(1, -1).join("\n")}</pre>;
  if (!text.startsWith("- "))
    return (
      <p>
        <Inline text={text} />
      </p>
    );
  return (
    <ul>
      {lines.map((line) => (
        <li key={line}>
          <Inline text={line.slice(2)} />
        </li>
      ))}
    </ul>
  );
}

/** Its first paragraph, and under each heading a part that opens on a click. */
export function Introduction({ markdown }: { markdown: string }) {
  const [lead, ...parts] = markdown.split("\n\n## ");
  return (
    <div class="lead">
      <p>
        <Inline text={lead} /> This page is made from <a href="/openapi.json">openapi.json</a>.
      </p>
      {parts.map((part) => {
        const [heading, ...blocks] = part.split("\n\n");
        return (
          <details key={heading}>
            <summary>{heading}</summary>
            {blocks.map((text) => (
              <Block key={text} text={text} />
            ))}
          </details>
        );
      })}
    </div>
  );
}
