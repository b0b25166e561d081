import { useId, useMemo } from "preact/hooks";
import { roadLabel } from "../../../backend/protocol/road-label.ts";
import { useDesk } from "../desk.ts";
import { plain } from "../wording.ts";
import { Field } from "./field.tsx";

const MOST_SUGGESTED = 12;

/** The roads whose names hold what is typed, whatever its case and accents, and the one that it names in full. */
export function useRoadNames(typed: string): { fitting: string[]; named?: string } {
  const { network } = useDesk();
  const roads = useMemo(
    () => [...network.roads.keys()].map((name) => ({ name, key: plain(roadLabel(name)) })),
    [network],
  );
  return useMemo(() => {
    const sought = plain(roadLabel(typed.trim()));
    const found = sought ? roads.filter(({ key }) => key.includes(sought)) : [];
    found.sort((a, b) => a.key.indexOf(sought) - b.key.indexOf(sought) || a.key.length - b.key.length);
    const named = network.roads.has(typed) ? typed : found.find(({ key }) => key === sought)?.name;
    return { fitting: found.map(({ name }) => name), named };
  }, [roads, typed]);
}

interface Props {
  value: string;
  /** From `useRoadNames`. */
  fitting: string[];
  placeholder?: string;
  error?: string;
  onChange: (typed: string) => void;
  onBlur?: () => void;
}

export function RoadField({ fitting, error, onChange, ...native }: Props) {
  const list = useId();
  return (
    <Field label="Road" error={error}>
      <input
        list={list}
        autocomplete="off"
        {...native}
        onInput={({ currentTarget }) => onChange(currentTarget.value)}
      />
      <datalist id={list}>
        {fitting.slice(0, MOST_SUGGESTED).map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </Field>
  );
}
