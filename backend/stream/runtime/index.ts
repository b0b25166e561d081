export type { ArrowDescription, BoxDescription, Description, Measured, QueryDescription } from "./description.ts";
export type { Delivery, Sink, Stop } from "./outlet.ts";
export { PRIORITY_GRAPHS } from "./qos.ts";
export { Runtime, type Epoch, type QueryOptions, type RuntimeOptions, type SpillOptions } from "./runtime.ts";
export { DEFAULT_BUDGETS, POLICY_NAMES, PRIORITIES, querySettings } from "./settings.ts";
export type { Budgets, PolicyName, Priority, QosGraph, QuerySettings } from "./settings.ts";
