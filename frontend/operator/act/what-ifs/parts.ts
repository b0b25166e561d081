/** A what-if as the page holds it: a list of changes, each the body of a what-if with one thing in it. */
import { createContext } from "preact";
import type { WhatIfRequest } from "../../../../backend/protocol/what-if.ts";
import type { Network } from "../../../map/network.ts";
import type { Desk, Overlay } from "../../desk.ts";
import type { IconName } from "../../kit/index.ts";
import { momentOf } from "../../local-time.ts";
import { counted } from "../../wording.ts";
import { placeOf, settingsOf } from "../corrections/wording.ts";
import { effectOf } from "../wording.ts";

export type Question = Partial<Omit<WhatIfRequest, "limit">>;

export interface Part {
  icon: IconName;
  title: string;
  detail?: string;
  question: Question;
}

/** Within it, a form hands over its change, and neither tries nor applies it. */
export const Collecting = createContext<((question: Question) => void) | undefined>(undefined);

export function partsOf(
  { incidents = [], corrections = [], crowds = [], trips = [] }: Question,
  { network, clock, time }: Desk,
): Part[] {
  const moment = (at: number) => momentOf(new Date(at).toISOString(), clock.now, time);
  const during = (start?: number, end?: number | null) =>
    `${start === undefined ? "" : ` from ${moment(start)}`}${end ? ` until ${moment(end)}` : ""}`;
  return [
    ...crowds.map((crowd): Part => {
      const title = `${counted(crowd.count, "vehicle")} ${crowd.direction === "to" ? "arriving" : "leaving"}`;
      return {
        icon: "crowd",
        title,
        detail: `Over ${Math.round(crowd.overS / 60)} min${during(crowd.start)}`,
        question: { crowds: [crowd] },
      };
    }),
    ...(trips.length > 0
      ? [{ icon: "car" as const, title: counted(trips.length, "extra trip"), question: { trips } }]
      : []),
    ...incidents.map((incident): Part => {
      const [title, detail] = [placeOf(incident, network), effectOf(incident) + during(incident.start, incident.end)];
      return {
        icon: incident.effect === "closed" ? "closure" : "cone",
        title,
        detail,
        question: { incidents: [incident] },
      };
    }),
    ...corrections.map((correction): Part => {
      const [title, detail] = [placeOf(correction, network), settingsOf(correction)];
      return { icon: "road", title, detail, question: { corrections: [correction] } };
    }),
  ];
}

/** Marks where each change is. The roads' own colours are left to the result. */
export function overlayOf({ incidents = [], corrections = [], crowds = [] }: Question, network: Network): Overlay {
  const middleOf = ({ segments = [], road = "" }: { segments?: string[]; road?: string }) => {
    const middle = network.middleOf(network.roads.get(road) ?? network.indexesOf(segments));
    return middle ? [middle] : [];
  };
  return {
    markers: [
      ...crowds.map(({ position }) => ({ position, text: "E", title: "An event", colour: "forecast" })),
      ...incidents.flatMap((incident) =>
        middleOf(incident).map((position) => ({
          position,
          text: incident.effect === "closed" ? "✕" : "!",
          title: effectOf(incident),
          colour: "danger",
          square: true,
        })),
      ),
      ...corrections.flatMap((correction) =>
        middleOf(correction.bannedTurn ? { segments: [correction.bannedTurn.from] } : correction).map((position) => ({
          position,
          text: "C",
          title: settingsOf(correction),
        })),
      ),
    ],
  };
}

export function questionOf(questions: Question[]): Question {
  return {
    crowds: questions.flatMap(({ crowds = [] }) => crowds),
    trips: questions.flatMap(({ trips = [] }) => trips),
    incidents: questions.flatMap(({ incidents = [] }) => incidents),
    corrections: questions.flatMap(({ corrections = [] }) => corrections),
  };
}
