import { Plan } from "../../trips/plan.ts";
import { MINUTE_MS } from "../../trips/trip.ts";
import type { Course } from "./course.ts";

/** The departures of this many minutes stand in for those of the next, this many times over. */
const MINUTES = 4;
const REPEATS = 3;

function later(course: Course, byMs: number): Course {
  const { departAt, distanceM, entries, cuts } = course.plan;
  const plan = new Plan(departAt + byMs, distanceM, entries, cuts);
  return { ...course, plan, departAt: plan.departAt, arriveAt: plan.arriveAt, parkedUntil: plan.departAt };
}

/**
 * The trips that have not been declared yet. Most drivers declare as they leave, so by the plans alone the roads would
 * always be about to empty. A steady stream of such trips is expected to go on; a burst of them is not.
 */
export class Expected {
  #recent: Course[] = [];

  add(course: Course): void {
    this.#recent.push(course);
  }

  coursesAfter(now: number): Course[] {
    const periodMs = MINUTES * MINUTE_MS;
    this.#recent = this.#recent.filter(({ departAt }) => departAt > now - periodMs);
    const byAge = Array.from({ length: MINUTES }, (): Course[] => []);
    for (const course of this.#recent) byAge[Math.floor((now - course.departAt) / MINUTE_MS)]?.push(course);
    // The second quietest minute, unless the stream has just fallen off.
    const steady = Math.min(byAge.map(({ length }) => length).sort((a, b) => a - b)[1], 1.25 * byAge[0].length);
    const sample = byAge.flatMap((courses) => {
      const share = Math.min(1, steady / courses.length);
      return courses.filter((_, index) => Math.floor((index + 1) * share) > Math.floor(index * share));
    });
    return Array.from({ length: REPEATS }, (_, round) =>
      sample.map((course) => later(course, (round + 1) * periodMs)),
    ).flat();
  }
}
