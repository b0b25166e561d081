import type { GraphTables } from "../graph/tables.ts";

/** The rank of each junction: the one with the fewest neighbours is contracted first. */
export function contractionOrder({ segments, junctions }: GraphTables): Int32Array {
  const count = junctions.nodeId.length;
  const neighbours = Array.from({ length: count }, (): number[] => []);
  segments.tail.forEach((tail, segment) => {
    const head = segments.head[segment];
    if (neighbours[tail].includes(head)) return;
    neighbours[tail].push(head);
    neighbours[head].push(tail);
  });
  const buckets: number[][] = [];
  const fronts: number[] = [];
  let lowest = 0;
  const enqueue = (junction: number) => {
    const degree = neighbours[junction].length;
    while (buckets.length <= degree) fronts[buckets.push([]) - 1] = 0;
    buckets[degree].push(junction);
    lowest = Math.min(lowest, degree);
  };
  for (let junction = 0; junction < count; junction++) enqueue(junction);
  const rank = new Int32Array(count).fill(-1);
  const seen = new Int32Array(count);
  for (let next = 0, stamp = 0; next < count;) {
    while (fronts[lowest] === buckets[lowest].length) lowest++;
    const junction = buckets[lowest][fronts[lowest]++];
    const around = neighbours[junction];
    if (rank[junction] >= 0 || around.length !== lowest) continue;
    rank[junction] = next++;
    for (const one of around) {
      const list = neighbours[one];
      list[list.indexOf(junction)] = list[list.length - 1];
      list.pop();
      seen[one] = ++stamp;
      for (const other of list) seen[other] = stamp;
      for (const other of around) if (seen[other] !== stamp) list.push(other);
      enqueue(one);
    }
  }
  return rank;
}
