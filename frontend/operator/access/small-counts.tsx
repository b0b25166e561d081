import { useDesk } from "../desk.ts";
import { Notice } from "../kit/index.ts";
import { figure } from "../wording.ts";

/** Under a least count, 0 stands for any number below it. */
export const toldCount = (count: number, leastCount = 1) =>
  count === 0 && leastCount > 1 ? `<${leastCount}` : figure(count);

export function SmallCounts() {
  const { leastCount = 1 } = useDesk().session;
  if (leastCount === 1) return null;
  return (
    <div class="small-counts">
      <Notice>Counts below {leastCount} are hidden, with their speeds and delays, so that no driver stands out.</Notice>
    </div>
  );
}
