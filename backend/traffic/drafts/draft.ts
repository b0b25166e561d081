/**
 * A draft is a plan that another thread has made ahead of its turn, with every question that the search asked the
 * forecast and the answer that it got. If the forecast gives the same answers when the trip's turn comes, the search
 * would take the same steps again, so the draft is the very plan that it would give.
 */
import { Problem } from "../../protocol/problem.ts";
import { declare } from "../../trips/declare.ts";
import { Plan } from "../../trips/plan.ts";
import type { Outlook, Situation } from "../../trips/situation.ts";
import type { OwnedIntent } from "../../trips/trip.ts";

/** A search that asks more than this is all but sure to meet a change. */
const MOST_QUESTIONS = 100_000;

export interface Draft {
  plan: Plan;
  turnShare: number;
  /** Three numbers each: the segment, written as `~segment` for `harmMs`, the time, and the answer. */
  questions: Float64Array;
}

/** Makes drafts. To a search it is the forecast. */
export class Drafter implements Outlook {
  turnShare = 1;
  readonly #forecast: Outlook;
  readonly #questions = new Float64Array(3 * MOST_QUESTIONS);
  #size = 0;

  constructor(forecast: Outlook) {
    this.#forecast = forecast;
  }

  get closures(): Outlook["closures"] {
    return this.#forecast.closures;
  }

  readonly travelTime: Outlook["travelTime"] = (segment, enterAt) =>
    this.#note(segment, enterAt, this.#forecast.travelTime(segment, enterAt));

  readonly harmMs: Outlook["harmMs"] = (segment, enterAt) =>
    this.#note(~segment, enterAt, this.#forecast.harmMs(segment, enterAt));

  /** A trip that is refused has no draft, and is refused in its turn. */
  draft(intent: OwnedIntent, situation: Situation): Draft | undefined {
    this.#size = 0;
    this.turnShare = this.#forecast.turnShare;
    try {
      const [{ plan }] = declare("", intent, { ...situation, outlook: this });
      if (this.#size > this.#questions.length) return undefined;
      return { plan, turnShare: this.turnShare, questions: this.#questions.slice(0, this.#size) };
    } catch (error) {
      if (error instanceof Problem) return undefined;
      throw error;
    }
  }

  #note(subject: number, time: number, answer: number): number {
    // A typed array ignores what is written beyond its end.
    this.#questions[this.#size++] = subject;
    this.#questions[this.#size++] = time;
    this.#questions[this.#size++] = answer;
    return answer;
  }
}

/** The draft's plan, if it still holds. The closures and the router's guide must be those that it was made with. */
export function planIfSound({ plan, turnShare, questions }: Draft, forecast: Outlook, cti: number): Plan | undefined {
  if (turnShare !== forecast.turnShare || plan.departAt < cti) return undefined;
  for (let cell = 0; cell < questions.length; cell += 3) {
    const subject = questions[cell] | 0;
    const time = questions[cell + 1];
    const answer = subject < 0 ? forecast.harmMs(~subject, time) : forecast.travelTime(subject, time);
    if (answer !== questions[cell + 2]) return undefined;
  }
  return Plan.revived(plan);
}
