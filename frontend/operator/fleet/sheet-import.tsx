import { useEffect, useRef, useState } from "preact/hooks";
import { ImportCard } from "../act/import-card.tsx";
import { Button, Card, Empty } from "../kit/index.ts";

/** It stays mounted, so that a check is not lost to a look at the vehicles, and a file can be dropped at any time. */
export function SheetImport({ shown, onDropped }: { shown: boolean; onDropped: () => void }) {
  const input = useRef<HTMLInputElement>(null);
  const [chosen, setChosen] = useState<{ file?: File; turn: number }>({ turn: 0 });
  const choose = (file?: File) => setChosen(({ turn }) => ({ file, turn: turn + 1 }));
  useEffect(() => {
    const listening = new AbortController();
    const take = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type !== "drop") return;
      choose(event.dataTransfer.files[0]);
      onDropped();
    };
    for (const type of ["dragover", "drop"] as const) addEventListener(type, take, { signal: listening.signal });
    return () => listening.abort();
  }, []);

  return (
    <div class="imports" hidden={!shown}>
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ currentTarget }) => {
          if (currentTarget.files?.length) choose(currentTarget.files[0]);
          // Or choosing the same file again, once it is mended, would be no change.
          currentTarget.value = "";
        }}
      />
      {chosen.file && <ImportCard key={chosen.turn} file={chosen.file} onClose={() => choose(undefined)} />}
      <Card>
        <div class={chosen.file ? "row" : "drop-target"}>
          {!chosen.file && (
            <Empty icon="upload" title="Drop a sheet of stops here">
              A CSV with a row for each stop, in order: its vehicle, its address or position, and when it is due.
              Nothing is booked until you say so.
            </Empty>
          )}
          <Button kind={chosen.file ? "plain" : "primary"} onClick={() => input.current?.click()}>
            {chosen.file ? "Choose another file" : "Choose a file"}
          </Button>
        </div>
      </Card>
    </div>
  );
}
