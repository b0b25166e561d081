import type { ComponentChildren } from "preact";
import { useDesk } from "../desk.ts";
import { CertaintyBadge, Empty } from "../kit/index.ts";
import { counted } from "../wording.ts";

interface Props {
  count: number;
  from: string;
  to: string;
  testId: string;
  /** Shown only if there is a trip. */
  children: ComponentChildren;
}

/** Says how many trips use a road in a period. */
export function TripsDuring({ count, from, to, testId, children }: Props) {
  const { time } = useDesk();
  const during = `${time.minute(Date.parse(from))}–${time.minute(Date.parse(to))}`;
  if (count === 0)
    return (
      <Empty icon="car" title={`No trip uses it during ${during}`}>
        Choose another time.
      </Empty>
    );
  return (
    <>
      <p class="hint lead-in">
        <span>
          <span data-testid={testId}>{counted(count, "trip")}</span> during {during}
        </span>
        <CertaintyBadge at={Date.parse(to) - 1} />
      </p>
      {children}
    </>
  );
}
