const isData = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** Whether two payloads are equal. Arrays and plain objects are compared by content, and other objects by identity. */
export function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object") return Object.is(a, b);
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    // From the end, because a group's rows begin with their key.
    for (let index = a.length - 1; index >= 0; index--) if (!same(a[index], b[index])) return false;
    return true;
  }
  if (!isData(a) || !isData(b)) return false;
  const names = Object.keys(a);
  return names.length === Object.keys(b).length && names.every((name) => name in b && same(a[name], b[name]));
}
