import { useEffect, useState } from "preact/hooks";
import type { Corridor } from "../../../backend/protocol/corridors.ts";
import type { Position } from "../../../backend/protocol/values.ts";
import { explain, post, type Failure } from "../../api/requests.ts";
import { useDesk, useOverlay } from "../desk.ts";
import { Button, Card, Failed, Field, Row } from "../kit/index.ts";
import { counted, distance } from "../wording.ts";
import { minutesAndSeconds } from "./travel-wording.ts";

/** The points so far, and from the second on, the route through them. */
interface Draft {
  points: Position[];
  routed?: Corridor;
}

const PROMPTS = ["Pick where the corridor begins", "Pick where it goes", "Pick a further point, or save it"];

export function NewCorridor({ onDone }: { onDone: (saved?: Corridor) => void }) {
  const { ask, toast } = useDesk();
  const [drafts, setDrafts] = useState<Draft[]>([{ points: [] }]);
  const [name, setName] = useState("");
  const [failure, setFailure] = useState<Failure>();
  const [isSaving, setSaving] = useState(false);
  const { points, routed } = drafts[drafts.length - 1];

  useEffect(() => {
    let wanted = true;
    async function pickOne(): Promise<void> {
      const picked = await ask.point(PROMPTS[Math.min(points.length, PROMPTS.length - 1)]);
      if (!wanted) return;
      // Giving up the picking keeps a route that can be saved.
      if (!picked) return routed ? undefined : onDone();
      const next = [...points, picked.position];
      try {
        const route = next.length > 1 ? await post<Corridor>("/v1/corridors?dryRun=true", { points: next }) : undefined;
        if (!wanted) return;
        setFailure(undefined);
        setDrafts([...drafts, { points: next, routed: route }]);
      } catch (error) {
        if (!wanted) return;
        setFailure(explain(error));
        return pickOne();
      }
    }
    void pickOne();
    return () => {
      wanted = false;
      ask.cancel();
    };
  }, [drafts]);

  useOverlay(
    () => ({
      lines: routed && [{ positions: routed.geometry.coordinates, widthPx: 6, className: "corridor" }],
      markers: points.map((position, index) => ({ position, text: String(index + 1) })),
    }),
    [drafts],
  );

  async function save(event: SubmitEvent) {
    event.preventDefault();
    setSaving(true);
    try {
      const saved = await post<Corridor>("/v1/corridors", { points, name: name.trim() || undefined });
      toast(`Saved ${saved.name}`, "good");
      onDone(saved);
    } catch (error) {
      setFailure(explain(error));
      setSaving(false);
    }
  }
  const undo = () => {
    setFailure(undefined);
    setDrafts(drafts.slice(0, -1));
  };

  return (
    <form class="new-corridor" onSubmit={(event) => void save(event)}>
      <Card
        title="New corridor"
        subtitle={
          routed
            ? `${counted(points.length, "point")} · ${distance(routed.lengthM)} · ${minutesAndSeconds(routed.freeFlowS)} min at free flow`
            : "Pick two or more points on the map, in the direction of driving. The fastest route joins them."
        }
      >
        <Field label="Name">
          <input
            value={name}
            maxLength={120}
            placeholder={routed?.name ?? "After its roads"}
            onInput={({ currentTarget }) => setName(currentTarget.value)}
          />
        </Field>
        {failure && <Failed failure={failure} />}
        <Row>
          <Button kind="primary" type="submit" disabled={!routed} busy={isSaving}>
            Save corridor
          </Button>
          <Button disabled={points.length === 0} onClick={undo}>
            Undo the last point
          </Button>
          <Button onClick={() => onDone()}>Discard</Button>
        </Row>
      </Card>
    </form>
  );
}
