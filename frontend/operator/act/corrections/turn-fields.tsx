import { useEffect } from "preact/hooks";
import { roadLabel } from "../../../../backend/protocol/road-label.ts";
import type { Network } from "../../../map/network.ts";
import { useDesk } from "../../desk.ts";
import { Button, Field } from "../../kit/index.ts";
import { bound, UNNAMED } from "../../wording.ts";
import { useMapQuestion } from "../use-map-question.ts";
import type { Draft } from "./draft.ts";

/** Degrees clockwise from north, of the first or the last piece of a segment. */
function headingAt(end: "first" | "last", segment: number, { points, firsts }: Network): number {
  const at = end === "first" ? firsts[segment] : firsts[segment + 1] - 4;
  return (Math.atan2(points[at + 2] - points[at], points[at + 1] - points[at + 3]) * 180) / Math.PI;
}

/** The ways on from a segment's end, from left to right. An id ends with the nodes that its segment joins. */
function turnsFrom(from: number, network: Network): { id: string; name: string }[] {
  const junction = network.ids[from].split(":")[2];
  return network
    .within(network.boxOf([from]), (next) => !network.isRetired(next) && network.ids[next].split(":")[1] === junction)
    .map((next) => {
      const angle = ((headingAt("first", next, network) - headingAt("last", from, network) + 540) % 360) - 180;
      return { next, angle: next === network.opposites[from] ? -180 : angle };
    })
    .sort((a, b) => a.angle - b.angle)
    .map(({ next, angle }) => {
      const way = Math.abs(angle) > 160 ? "U-turn" : angle < -30 ? "Left" : angle > 30 ? "Right" : "Straight on";
      return { id: network.ids[next], name: `${way} into ${roadLabel(network.names[next]) || UNNAMED.toLowerCase()}` };
    });
}

export function TurnFields({ draft, change }: { draft: Draft; change: (changes: Partial<Draft>) => void }) {
  const { network } = useDesk();
  const { button, put } = useMapQuestion();
  const from = network.indexOf(draft.turnFrom ?? "");
  const pick = () =>
    put(
      (ask) => ask.point("Click the side of the road that leads into the junction."),
      ({ segment = -1 }) => change({ turnFrom: network.ids[segment], turnTo: undefined }),
    );
  useEffect(() => void (from === undefined && pick()), []);

  return (
    <>
      <div class="place" ref={button}>
        <p role="status">
          {from !== undefined && <b>From {roadLabel(network.names[from]) || UNNAMED.toLowerCase()}</b>}
          <small>{from === undefined ? "No place yet" : bound(network.headingOf(from))}</small>
        </p>
        <Button icon="pin" aria-label="Pick on the map" onClick={pick}>
          Pick
        </Button>
      </div>
      {from !== undefined && (
        <Field label="Banned turn">
          <select
            required
            value={draft.turnTo ?? ""}
            onChange={({ currentTarget }) => change({ turnTo: currentTarget.value })}
          >
            <option value="">Choose one</option>
            {turnsFrom(from, network).map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        </Field>
      )}
    </>
  );
}
