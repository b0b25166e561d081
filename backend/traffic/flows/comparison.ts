import type { Comparison } from "../../protocol/flows.ts";
import { tenths } from "../../protocol/values.ts";
import type { Flow } from "../background/model.ts";
import type { Measured } from "./measurements.ts";

/** Both are vehicles an hour: the statistic's thresholds hold for no other unit. */
export function geh(modelled: number, measured: number): number {
  return modelled + measured === 0 ? 0 : Math.sqrt((2 * (modelled - measured) ** 2) / (modelled + measured));
}

/** `hasMatrix` tells a detector's segment that the matrix leaves empty from one of which the model knows nothing. */
export function compare(flow: Flow, measured: Measured | undefined, hasMatrix: boolean): Comparison {
  const { backgroundVph, declaredVph } = flow;
  const modelled = flow.basis === "model" || (flow.basis === "detector" && hasMatrix);
  const vph = modelled || declaredVph > 0 ? backgroundVph + declaredVph : undefined;
  return {
    basis: measured ? "detector" : modelled ? "model" : declaredVph > 0 ? "declared" : "unknown",
    modelledVph: vph === undefined ? null : tenths(vph),
    backgroundVph: modelled ? tenths(backgroundVph) : null,
    declaredVph: tenths(declaredVph),
    measuredVph: measured ? tenths(measured.vph) : null,
    measuredKmh: measured?.kmh === undefined ? null : tenths(measured.kmh),
    geh: measured && vph !== undefined ? Math.round(100 * geh(vph, measured.vph)) / 100 : null,
  };
}
