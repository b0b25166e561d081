export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Interpolated between the two nearest ranks. */
export function quantile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const rank = share * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return below + (above - below) * (rank % 1);
}

/** The median error of the trip times that were given, each as a share of the true time. */
export function arrivalError(promisedS, tripS) {
  const errors = Object.entries(promisedS).map(([id, seconds]) => Math.abs(seconds - tripS[id]) / tripS[id]);
  return quantile(errors, 0.5);
}

/** One mode's row. `outcomes` holds every mode that was run on the scenario, for the ratios. */
export function figuresOf(mode, outcomes, { trips, declaring, others, closure, noticeS }) {
  const { tripS, teleports, unfinished, tally, promisedS, intoClosure } = outcomes[mode];
  const meanOf = (group, name = mode) => mean(group.flatMap(({ id }) => outcomes[name].tripS[id] ?? []));
  const ratio = (group, name) => meanOf(group) / meanOf(group, name);
  return {
    meanS: meanOf(trips),
    p95S: quantile(Object.values(tripS), 0.95),
    teleports,
    unfinished,
    ...(outcomes.reactive && { toReactive: ratio(trips, "reactive") }),
    // The few trips of `empty` may hold nobody who declares.
    ...(others.length > 0 &&
      mode !== "empty" && {
        declaringS: meanOf(declaring),
        declaringToLive: ratio(declaring, "live-declaring"),
        othersS: meanOf(others),
        othersToStatic: ratio(others, "static"),
      }),
    ...(tally && {
      arrivalError: arrivalError(promisedS.departure, tripS),
      ...(noticeS > 0 && { bookingError: arrivalError(promisedS.booking, tripS) }),
      reportsPerTrip: tally.reports / declaring.length,
      reroutesPerTrip: tally.reroutes / declaring.length,
      revisionsPerTrip: tally.revisions / declaring.length,
      refusedReports: tally.refusals,
      bridgedGaps: tally.gaps,
      ...(closure && { intoClosureBefore: intoClosure.before, intoClosureAfter: intoClosure.after }),
    }),
  };
}

/** The mean of every figure, over results of one shape. */
export function meanOfSeeds(results) {
  if (typeof results[0] === "number") return mean(results);
  const ofKey = (key) => meanOfSeeds(results.map((result) => result[key]));
  return Object.fromEntries(Object.keys(results[0]).map((key) => [key, ofKey(key)]));
}
