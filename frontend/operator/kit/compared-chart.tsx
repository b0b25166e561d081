import type { ComponentProps } from "preact";
import { useDesk } from "../desk.ts";
import { TimeChart, type Series } from "./time-chart.tsx";

export type Values = Pick<Series, "times" | "values" | "stepped">;

interface Props extends Omit<ComponentProps<typeof TimeChart>, "series"> {
  /** The name of the figure, for the legend. */
  name: string;
  happened: Values;
  /** With it, the two are drawn together, and under them what happened less what was believed. */
  believed?: Values;
  /** Drawn behind, such as free flow. */
  beside?: Series[];
  filled?: boolean;
}

function differenceOf(happened: Values, believed: Values): Values {
  const believedAt = new Map(believed.times.map((time, index) => [time, believed.values[index]]));
  const values = happened.values.map((value, index) => {
    const belief = believedAt.get(happened.times[index]) ?? null;
    return value === null || belief === null ? null : Math.round((value - belief) * 100) / 100;
  });
  return { ...happened, values };
}

/** A figure over time, and in a replay, what was believed of it. */
export function ComparedChart({ name, happened, believed, beside = [], filled, ...chart }: Props) {
  const { knownAt, time, palette, clock, moment } = useDesk();
  const [own, other, third] = palette.series;
  if (!believed || knownAt === undefined) {
    return <TimeChart {...chart} series={[{ label: name, ...happened, colour: own, filled }, ...beside]} />;
  }
  const series = [
    { label: moment.at > clock.now ? "Expected now" : "Happened", ...happened, colour: own, filled },
    { label: `Believed at ${time.minute(knownAt)}`, ...believed, colour: other, dashed: true },
  ];
  return (
    <>
      <TimeChart {...chart} series={[...series, ...beside]} />
      <TimeChart
        {...chart}
        label={`${chart.label}: what happened less what was believed`}
        heightPx={110}
        series={[{ label: "Difference", ...differenceOf(happened, believed), colour: third, filled: true }]}
      />
    </>
  );
}
