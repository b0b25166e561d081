import { useRef } from "preact/hooks";
import { useDesk } from "../desk.ts";
import { IconButton } from "../kit/index.ts";
import { useShortcuts } from "./use-shortcuts.ts";

const SHORTCUTS: Record<string, [keys: string[], does: string][]> = {
  Time: [
    [["Space"], "Play or pause"],
    [[",", "."], "Step back or on"],
    [["<", ">"], "Play slower or faster"],
    [["L"], "Return to live"],
    [["G"], "Go to a date"],
    [["R"], "Next replay mode"],
  ],
  Map: [
    [["M"], "Move the focus to the map"],
    [["←", "↑", "↓", "→"], "Move it"],
    [["+", "−"], "Zoom"],
    [["Enter"], "Pick what is at its centre"],
    [["1", "2", "3"], "Count, load or delay"],
    [["V"], "Show or hide vehicles"],
  ],
  Page: [
    [["/"], "Find a road or place"],
    [["Esc"], "Stop picking, or clear the selection"],
    [["T"], "Light or dark"],
    [["?"], "This list"],
  ],
};

const FOR_OPERATORS = ["R", "V"];

export function ShortcutsHelp() {
  const { operates } = useDesk();
  const dialog = useRef<HTMLDialogElement>(null);
  const open = () => dialog.current?.showModal();
  const close = () => dialog.current?.close();
  useShortcuts({ "?": open });

  return (
    <div class="help">
      <IconButton icon="help" label="Keyboard shortcuts" onClick={open} />
      <dialog ref={dialog} aria-labelledby="help-title" onClick={({ target }) => target === dialog.current && close()}>
        <header>
          <h2 id="help-title">Keyboard shortcuts</h2>
          <IconButton icon="close" label="Close the shortcuts" onClick={close} />
        </header>
        <div>
          {Object.entries(SHORTCUTS).map(([group, shortcuts]) => (
            <section key={group}>
              <h3 class="eyebrow">{group}</h3>
              <dl>
                {shortcuts
                  .filter(([[key]]) => operates || !FOR_OPERATORS.includes(key))
                  .map(([keys, does]) => (
                    <div key={does}>
                      <dt>{does}</dt>
                      <dd>
                        {keys.map((key) => (
                          <kbd key={key}>{key}</kbd>
                        ))}
                      </dd>
                    </div>
                  ))}
              </dl>
            </section>
          ))}
        </div>
      </dialog>
    </div>
  );
}
