import { useEffect, useState } from "preact/hooks";
import { typeOf, type Operation } from "./document.ts";
import { curlOf, exchange, pathOf, written, type Answer } from "./exchange.ts";
import { Inline } from "./inline.tsx";
import { sampleOf, sampleParameter, type Setting } from "./sample.ts";

/** The form that sends one operation to this server. */
export function Trial({ operation, setting, apiKey }: { operation: Operation; setting: Setting; apiKey: string }) {
  const { method, parameters = [], requestBody } = operation;
  const schema = requestBody?.content["application/json"]?.schema;
  const [values, setValues] = useState(() =>
    Object.fromEntries(parameters.map((one) => [one.name, sampleParameter(one, operation.path, setting)])),
  );
  const [body, setBody] = useState<string | File | undefined>(() => schema && written(sampleOf(schema, setting)));
  const [answer, setAnswer] = useState<Answer>();
  const [sending, setSending] = useState<AbortController>();
  useEffect(() => () => sending?.abort(), [sending]);
  const path = pathOf(operation, values);

  async function send() {
    const controller = new AbortController();
    const headers: Record<string, string> = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
    setSending(controller);
    setAnswer(undefined);
    await exchange(path, { method, headers, body, signal: controller.signal }, setAnswer).catch((error: Error) => {
      if (!controller.signal.aborted) setAnswer({ ok: false, status: "No answer", text: error.message });
    });
    setSending(undefined);
  }

  return (
    <form
      class="trial"
      onSubmit={(event) => {
        event.preventDefault();
        if (!sending) void send();
      }}
    >
      <h3 class="eyebrow">Try it</h3>
      {parameters.map(({ name, required, description, schema }) => (
        <label key={name}>
          <span>
            <code class="name">{name}</code> <code class="type">{typeOf(schema)}</code>
            {required && <span class="required"> required</span>}
          </span>
          <input
            name={name}
            value={values[name]}
            required={required}
            placeholder={schema.default === undefined ? undefined : JSON.stringify(schema.default)}
            autocapitalize="off"
            autocomplete="off"
            onInput={({ currentTarget }) => setValues({ ...values, [name]: currentTarget.value })}
          />
          {description && (
            <span class="hint">
              <Inline text={description} />
            </span>
          )}
        </label>
      ))}
      {requestBody && (
        <label>
          <span>{schema ? "Body" : "File"}</span>
          {typeof body === "string" ? (
            <textarea
              rows={7}
              spellcheck={false}
              value={body}
              onInput={(event) => setBody(event.currentTarget.value)}
            />
          ) : (
            <input type="file" onChange={({ currentTarget }) => setBody(currentTarget.files?.[0])} />
          )}
        </label>
      )}
      <div class="actions">
        <button class={method === "DELETE" ? "danger" : "primary"}>Send</button>
        {sending && (
          <button type="button" onClick={() => sending.abort()}>
            Stop
          </button>
        )}
        <b role="status" class={answer?.ok ? "tone-good" : "tone-danger"}>
          {answer?.status}
        </b>
        {method !== "GET" && !answer && !sending && <span class="hint">It goes to the live server.</span>}
      </div>
      {answer?.text && (
        <pre class="answer" tabIndex={0}>
          {answer.text}
        </pre>
      )}
      <pre class="hint">{curlOf(method, path, apiKey !== "", body)}</pre>
    </form>
  );
}
