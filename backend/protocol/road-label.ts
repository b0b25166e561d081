/**
 * A road's name as people are shown it. The map lists several with semicolons, as in `E 6;E 20`, and that form is the
 * one by which the API knows the road.
 */
export function roadLabel(name?: string | null): string {
  return (name ?? "")
    .split(";")
    .flatMap((one) => one.trim() || [])
    .join(" / ");
}
