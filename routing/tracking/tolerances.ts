export interface Tolerances {
  /** A fix further than this from the route ahead, and than twice its stated accuracy, is off it. */
  offRouteM: number;
  /** How many such fixes in a row are a deviation. Sparse fixes need fewer. */
  offRouteFixes: number;
  /** A vehicle is off schedule by more than both this time and this share of the time left. */
  offScheduleS: number;
  offScheduleShare: number;
  /** Standing for this long is a stop. It is longer than a red light. */
  stoppedS: number;
  /** How near the end of the route is there. */
  arrivedM: number;
  /** A fix that states a worse accuracy is dropped. */
  worstAccuracyM: number;
}

export const DEFAULT_TOLERANCES: Tolerances = {
  offRouteM: 50,
  offRouteFixes: 3,
  offScheduleS: 20,
  offScheduleShare: 0.05,
  stoppedS: 180,
  arrivedM: 30,
  worstAccuracyM: 50,
};
