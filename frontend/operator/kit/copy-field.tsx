import { useRef } from "preact/hooks";
import { useDesk } from "../desk.ts";
import { IconButton } from "./button.tsx";
import { Field } from "./field.tsx";

export function CopyField({ label, value }: { label: string; value: string }) {
  const { toast } = useDesk();
  const input = useRef<HTMLInputElement>(null);
  async function copy() {
    try {
      await navigator.clipboard.writeText(value);
      toast("Copied.");
    } catch {
      // A page that came over plain HTTP has no clipboard.
      input.current?.focus();
      toast("It is selected: copy it with the keyboard.", "accent");
    }
  }
  return (
    <div class="copy-field">
      <Field label={label}>
        <input ref={input} readOnly value={value} onFocus={({ currentTarget }) => currentTarget.select()} />
      </Field>
      <IconButton icon="copy" label={`Copy: ${label}`} onClick={() => void copy()} />
    </div>
  );
}
