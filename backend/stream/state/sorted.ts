/** The first index whose item passes, in a list where all that fail come first. The length, if none passes. */
export function firstWhere<Item>(items: readonly Item[], passes: (item: Item) => boolean): number {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Puts `others` in the place of the items from `first` up to `last`. */
export function replace<Item>(items: Item[], first: number, last: number, others: readonly Item[]): void {
  if (others.length === last - first || last === items.length) {
    for (let index = 0; index < others.length; index++) items[first + index] = others[index];
    if (others.length < last - first) items.length = first + others.length;
    return;
  }
  // Spreading is quicker, but only so many arguments fit on the stack.
  if (others.length < 10_000) {
    items.splice(first, last - first, ...others);
    return;
  }
  const rest = items.splice(first).slice(last - first);
  for (const item of others.concat(rest)) items.push(item);
}
