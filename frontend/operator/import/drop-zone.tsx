import { useEffect, useState } from "preact/hooks";
import { useDesk } from "../desk.ts";
import { Icon } from "../kit/index.ts";

/** The panel may not be mounted until a file is dropped, so the file waits here for it. */
const tray: { file?: File; take?: (file: File) => void } = {};

export function useDroppedFile(take: (file: File) => void): void {
  useEffect(() => {
    if (tray.file) take(tray.file);
    [tray.file, tray.take] = [undefined, take];
    return () => void (tray.take = undefined);
  }, []);
}

/** Makes the whole page take a dropped file. */
export function DropZone() {
  const { openPanel, toast } = useDesk();
  // Each element that the pointer crosses is entered before the last one is left.
  const [depth, setDepth] = useState(0);

  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragenter" | "dragover" | "dragleave" | "drop", handle?: (files: FileList) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle?.(event.dataTransfer.files);
      };
      addEventListener(type, listener, { signal: listening.signal });
    };
    on("dragenter", () => setDepth((last) => last + 1));
    on("dragleave", () => setDepth((last) => Math.max(0, last - 1)));
    on("dragover");
    on("drop", (files) => {
      setDepth(0);
      if (files.length !== 1) return toast("Drop one file at a time.", "warning");
      if (tray.take) tray.take(files[0]);
      else tray.file = files[0];
      openPanel("import");
    });
    return () => listening.abort();
  }, []);

  return depth === 0 ? null : (
    <div class="drop-zone">
      <div>
        <Icon name="upload" />
        <b>Drop the file to check it</b>
        <p>Trips or recorded traces. Nothing is imported until you say so.</p>
      </div>
    </div>
  );
}
