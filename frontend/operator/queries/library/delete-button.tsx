import { useEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "../../kit/index.ts";

/** Deleting cannot be undone, so it takes a second click, which a double click does not give. */
export function DeleteButton({ name, onDelete }: { name: string; onDelete: () => void }) {
  const [asking, setAsking] = useState(false);
  const confirm = useRef<HTMLButtonElement>(null);
  useEffect(() => confirm.current?.focus(), [asking]);
  if (!asking) return <IconButton icon="trash" label={`Delete ${name}`} onClick={() => setAsking(true)} />;
  return (
    <button
      ref={confirm}
      type="button"
      class="danger"
      onBlur={() => setAsking(false)}
      onClick={({ detail }) => detail < 2 && onDelete()}
    >
      Delete it
    </button>
  );
}
