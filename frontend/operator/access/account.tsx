import { useState } from "preact/hooks";
import { signOut } from "../../api/keys.ts";
import { explain, type Failure } from "../../api/requests.ts";
import { useDesk } from "../desk.ts";
import { Button, Failed, Icon, Popover } from "../kit/index.ts";
import { ROLES } from "./roles.ts";

export function SignOut() {
  const [failure, setFailure] = useState<Failure>();
  const leave = () =>
    signOut().then(
      () => location.reload(),
      (error) => setFailure(explain(error)),
    );
  return (
    <>
      {failure && <Failed failure={failure} />}
      <Button onClick={() => void leave()}>Sign out</Button>
    </>
  );
}

/** Who is signed in. On the server's own machine nobody need be. */
export function Account() {
  const { name, role, local } = useDesk().session;
  const [open, setOpen] = useState(false);
  if (local || !role || role === "trip" || role === "phone") return null;
  const face = (
    <>
      <Icon name="person" />
      <span>{name}</span>
    </>
  );
  return (
    <div class="account">
      <Popover label={`Signed in as ${name}`} towards="down-left" worded {...{ face, open }} onToggle={setOpen}>
        <div>
          <b>{name}</b>
          <p class="hint">
            {ROLES[role].name}. {ROLES[role].may}
          </p>
        </div>
        <SignOut />
      </Popover>
    </div>
  );
}
