import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { Button, Card } from "../kit/index.ts";
import { ImportCard } from "./import-card.tsx";

/** The same file, chosen again once it is mended, is another turn. */
export function useChosenFile() {
  const [chosen, setChosen] = useState<{ file?: File; turn: number }>({ turn: 0 });
  return { ...chosen, choose: (file?: File) => setChosen(({ turn }) => ({ file, turn: turn + 1 })) };
}

interface Props {
  chosen: ReturnType<typeof useChosenFile>;
  next?: ComponentChildren;
  /** Says what to drop, while no file is chosen. */
  children: ComponentChildren;
}

export function ImportFile({ chosen: { file, turn, choose }, next, children }: Props) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ currentTarget }) => {
          if (currentTarget.files?.length) choose(currentTarget.files[0]);
          // Or choosing the same file again would be no change.
          currentTarget.value = "";
        }}
      />
      {file && <ImportCard key={turn} {...{ file, next }} onClose={() => choose(undefined)} />}
      <Card>
        <div class={file ? "row" : "drop-target"}>
          {!file && children}
          <Button kind={file ? "plain" : "primary"} onClick={() => input.current?.click()}>
            {file ? "Choose another file" : "Choose a file"}
          </Button>
        </div>
      </Card>
    </>
  );
}
