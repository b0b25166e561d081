import { useState } from "preact/hooks";
import type { Access } from "../drive/access.ts";
import { say } from "../wording/phone-locale.ts";
import { Failure, Heading } from "./parts.tsx";

/** Without `onClose` there is nothing else to do in the app. */
export function KeyForm({ access, onClose }: { access: Access; onClose?: () => void }) {
  const { offer, holder, needsKey } = access;
  const [key, setKey] = useState(offer?.key ?? "");
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: unknown }>({ error: offer?.error });
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setState({ busy: true });
    access.signIn(key).then(
      () => setState({}),
      (error: unknown) => setState({ error }),
    );
  };
  const name = holder?.name;
  const reason = name === undefined ? say("keyNeeded") : say(needsKey ? "notForDriving" : "replaceKey", { name });

  return (
    <form class="sheet key-form" onSubmit={submit}>
      {onClose ? (
        <Heading title={say("signIn")} onClose={onClose} />
      ) : (
        <header class="heading-row">
          <div class="lines">
            <h1>{say("signIn")}</h1>
          </div>
        </header>
      )}
      <p class="hint">{reason}</p>
      <input
        type="password"
        aria-label={say("key")}
        placeholder={say("key")}
        autocomplete="current-password"
        required
        value={key}
        onInput={({ currentTarget }) => setKey(currentTarget.value)}
      />
      {error !== undefined && <Failure error={error} />}
      <footer class="actions">
        <button class="primary" disabled={busy}>
          {say("signIn")}
        </button>
      </footer>
    </form>
  );
}
