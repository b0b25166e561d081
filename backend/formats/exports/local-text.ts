import { writeTime } from "../../protocol/values.ts";

/** On the map's clock, and with its offset. */
export function localText(text: string | undefined, local: (time: number) => number): string | null {
  if (text === undefined) return null;
  const time = Date.parse(text);
  const offsetMs = local(time) - time;
  return `${writeTime(Math.round(local(time) / 1000) * 1000).slice(0, 19)}${offsetMs < 0 ? "-" : "+"}${writeTime(Math.abs(offsetMs)).slice(11, 16)}`;
}
