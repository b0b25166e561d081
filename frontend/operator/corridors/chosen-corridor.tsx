import { useEffect, useRef, useState } from "preact/hooks";
import type { Corridor } from "../../../backend/protocol/corridors.ts";
import { explain, send, type Failure } from "../../api/requests.ts";
import { useDesk, useOverlay } from "../desk.ts";
import { Button, Card, Failed, IconButton, Notice, Row } from "../kit/index.ts";
import { distance } from "../wording.ts";
import { TimeSpace } from "./time-space.tsx";
import { TravelTime } from "./travel-time.tsx";

interface Props {
  corridor: Corridor;
  onRenamed: () => void;
  onDeleted: () => void;
}

export function ChosenCorridor({ corridor, onRenamed, onDeleted }: Props) {
  const { toast, palette, operates } = useDesk();
  const [task, setTask] = useState<"rename" | "delete">();
  const [failure, setFailure] = useState<Failure>();
  const form = useRef<HTMLFormElement>(null);
  const { id, name, geometry, unmappedM } = corridor;
  const line = geometry.coordinates;

  useOverlay(
    () => ({
      // A halo, through which its traffic still shows.
      lines: [{ positions: line, widthPx: 14, colour: `${palette.accent}40`, className: "corridor" }],
      markers: [
        { position: line[0], text: "A", title: `${name} begins` },
        { position: line[line.length - 1], text: "B", title: `${name} ends` },
      ],
    }),
    [id, name, palette],
  );
  useEffect(() => form.current?.querySelector<HTMLElement>("input, [type=button]")?.focus(), [task]);

  const begin = (next?: typeof task) => {
    setFailure(undefined);
    setTask(next);
  };
  async function submit(event: SubmitEvent) {
    event.preventDefault();
    const fields = new FormData(event.target as HTMLFormElement);
    try {
      if (task === "rename") await send("PATCH", `/v1/corridors/${id}`, { name: fields.get("name") });
      else await send("DELETE", `/v1/corridors/${id}`);
    } catch (error) {
      return setFailure(explain(error));
    }
    begin(undefined);
    if (task === "rename") return onRenamed();
    toast(`Deleted ${name}`);
    onDeleted();
  }

  const actions = operates && (
    <>
      <IconButton icon="edit" label="Rename the corridor" onClick={() => begin("rename")} />
      <IconButton icon="trash" label="Delete the corridor" onClick={() => begin("delete")} />
    </>
  );
  return (
    <>
      <Card title={name} actions={actions}>
        {task && (
          <form ref={form} onSubmit={(event) => void submit(event)}>
            <Row>
              {task === "rename" && (
                <input name="name" aria-label="New name" required maxLength={120} defaultValue={name} />
              )}
              <Button kind={task === "rename" ? "primary" : "danger"} type="submit">
                {task === "rename" ? "Rename" : "Delete for good"}
              </Button>
              <Button onClick={() => begin(undefined)}>Keep it</Button>
            </Row>
          </form>
        )}
        {failure && <Failed failure={failure} />}
        {unmappedM > 0 && (
          <Notice tone="warning">
            The present map has no road for {distance(unmappedM)} of it, which is taken at free flow.
          </Notice>
        )}
        <TravelTime corridor={corridor} />
      </Card>
      {operates && <TimeSpace corridor={corridor} />}
    </>
  );
}
