import { useEffect } from "preact/hooks";
import { ImportFile, useChosenFile } from "../import/import-file.tsx";
import { ImportedFiles } from "../import/import-panel.tsx";
import { Button, Empty } from "../kit/index.ts";

interface Props {
  shown: boolean;
  onDropped: () => void;
  onSeeLate: () => void;
}

/** It stays mounted, so that a check is not lost to a look at the vehicles, and a file can be dropped at any time. */
export function SheetImport({ shown, onDropped, onSeeLate }: Props) {
  const chosen = useChosenFile();
  useEffect(() => {
    const listening = new AbortController();
    const take = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type !== "drop") return;
      chosen.choose(event.dataTransfer.files[0]);
      onDropped();
    };
    for (const type of ["dragover", "drop"] as const) addEventListener(type, take, { signal: listening.signal });
    return () => listening.abort();
  }, []);

  return (
    <div class="imports" hidden={!shown}>
      <ImportFile chosen={chosen} next={<Button onClick={onSeeLate}>See which stops will be late</Button>}>
        <Empty icon="upload" title="Drop a sheet of stops here">
          Save it as CSV, with a row for each stop, in order, and headings such as{" "}
          <code>Date, Vehicle, Customer, Address, Order no, Time window, Dwell</code>. Nothing is booked until you say
          so.
        </Empty>
      </ImportFile>
      {shown && <ImportedFiles />}
    </div>
  );
}
