import { useEffect, useRef, useState } from "preact/hooks";
import type { Session } from "../../../backend/protocol/keys.ts";
import { signIn } from "../../api/keys.ts";
import { explain, lacksKey } from "../../api/requests.ts";
import { Button, Field, Icon, Notice } from "../kit/index.ts";
import { SignOut } from "./account.tsx";
import { ROLES } from "./roles.ts";

const UNKNOWN = "This is not one of this server's keys, or it has been revoked.";

/** `ended` says that the dashboard was open until a moment ago. */
export function SignIn({ ended }: { ended: boolean }) {
  const input = useRef<HTMLInputElement>(null);
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  useEffect(() => input.current?.focus(), [state]);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setState({ busy: true });
    signIn(input.current?.value ?? "").then(
      () => location.reload(),
      (error) => setState({ error: lacksKey(error) ? UNKNOWN : explain(error).detail }),
    );
  };

  return (
    <form class="door" onSubmit={submit}>
      <Icon name="key" />
      <h2>Sign in</h2>
      {ended ? (
        <Notice tone="warning">Your session has ended, or its key was revoked.</Notice>
      ) : (
        <p>This server shows its traffic only to those who have a key.</p>
      )}
      <Field label="Key" error={state.error}>
        <input ref={input} type="password" name="key" placeholder="flk_…" autocomplete="current-password" required />
      </Field>
      <Button type="submit" kind="primary" busy={state.busy}>
        Sign in
      </Button>
      {!isSecureContext && (
        <Notice tone="warning">This page is not HTTPS, so others on the network can read the key.</Notice>
      )}
      <p class="hint">
        Ask an administrator for one. The first was printed when the server first started, and{" "}
        <code>--new-admin-key</code> prints another.
      </p>
    </form>
  );
}

export function ForDrivers({ session: { name } }: { session: Session }) {
  return (
    <section class="door">
      <Icon name="car" />
      <h2>This key is for driving</h2>
      <p>
        You are signed in as <b>{name}</b> ({ROLES.driver.name.toLowerCase()}). That key books and drives its own trips,
        and does not open the dashboard.
      </p>
      <a class="onward" href="/drive/">
        Open the driver's app
      </a>
      <SignOut />
    </section>
  );
}
