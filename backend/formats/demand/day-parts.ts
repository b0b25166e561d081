/** Times of day and days of the week, as a time profile has them. */
import { DAYS, type ProfilePeriod } from "../../protocol/demand.ts";
import { quoted, RowError } from "../imports/sheet.ts";
import { checkShort } from "../imports/sizes.ts";

export const DAY_MIN = 1440;

const CLOCK = /^'?(\d\d?)(?:[:h.]?(\d\d)(?::00)?)? ?(?:h|([ap])\.?m\.?)?$/i;
const RANGE = /\s*(?:[-–—]|\bto\b)\s*/;
const SETS: [RegExp, ProfilePeriod["days"]][] = [
  [/^(all|any|daily|every ?day|all days)$/, [...DAYS]],
  [/^(week|work|working) ?days?$/, DAYS.slice(0, 5)],
  [/^week ?ends?$/, DAYS.slice(5)],
];
const DAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/** 7, 07:30, 0730 or 7:30 am, as minutes. */
function readClock(text: string): number {
  const [, hourText, minute = "0", half] = (CLOCK.exec(text.replace(/\s+/g, " ")) ?? []) as (string | undefined)[];
  const hour = half ? (Number(hourText) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hourText);
  const minutes = hour * 60 + Number(minute);
  if (minutes <= DAY_MIN && Number(minute) < 60 && !(half && Number(hourText) > 12)) return minutes;
  throw new RowError(`${quoted(text)} is not a time of day such as 07:30`);
}

/** One time, or both ends of a period such as 07:00-08:00. */
export function readClocks(text: string): [number, number?] {
  checkShort(text);
  const parts = text.split(RANGE);
  return parts.length === 2 && parts[0] ? [readClock(parts[0]), readClock(parts[1])] : [readClock(text)];
}

/** Such as weekday, Sat, Mon-Fri or "sat, sun". Numbers are refused, since weeks begin on different days. */
export function readDays(text: string): ProfilePeriod["days"] {
  checkShort(text);
  const words = text.toLowerCase().trim();
  const named = SETS.find(([pattern]) => pattern.test(words))?.[1];
  if (named) return named;
  const indexOf = (word: string) => {
    const index = DAY_NAMES.findIndex((name) => word.length >= 2 && name.startsWith(word.replace(/s$|\.$/, "")));
    if (index < 0) throw new RowError(`${quoted(text)} is not weekday, weekend, all, or days such as Mon-Fri or Sat`);
    return index;
  };
  const chosen = words.split(/\s*[,;/|+&]\s*/).flatMap((part) => {
    const [first, last = first] = part.split(RANGE).flatMap((end) => [indexOf(end)]);
    return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, i) => (first + i) % 7);
  });
  return DAYS.filter((_, index) => chosen.includes(index));
}
