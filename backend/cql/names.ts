/** The form in which two spellings of a name are the same. */
export function folded(name: string): string {
  return name.normalize("NFC").toLowerCase();
}

export function named<Item extends { name: string }>(items: readonly Item[], name: string): Item[] {
  const wanted = folded(name);
  return items.filter((item) => folded(item.name) === wanted);
}

/** Keeps a message short, whatever was typed. */
export function shortened(text: string, most = 60): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** Letters to add, drop, change or swap with their neighbour. */
function slipsBetween(a: string, b: string): number {
  const slips = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = (slips[i] = [i]);
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(slips[i - 1][j] + 1, row[j - 1] + 1, slips[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) {
        row[j] = Math.min(row[j], slips[i - 2][j - 2] + 1);
      }
    }
  }
  return slips[a.length][b.length];
}

/** Asks about the known name that `typed` is most likely a slip for. */
export function didYouMean(typed: string, known: readonly string[]): string | undefined {
  const bare = (name: string) => folded(name).replaceAll("_", "").slice(0, 64);
  const word = bare(typed);
  let nearest: string | undefined;
  let fewest = Math.min(3, Math.floor((word.length + 1) / 3)) + 1;
  for (const name of known) {
    const slips = slipsBetween(word, bare(name));
    if (slips < fewest) [nearest, fewest] = [name, slips];
  }
  if (word.length > 2) nearest ??= known.find((name) => bare(name).startsWith(word));
  return nearest && `Did you mean ${nearest}?`;
}

export function listed(names: readonly string[]): string {
  return shortened([...new Set(names)].join(", "), 300);
}

/** Numbers the names that come again, as in `id`, `id_2`. */
export function distinctNames(names: readonly string[]): string[] {
  const written = new Set(names.map(folded));
  const times = new Map<string, number>();
  return names.map((name) => {
    let time = (times.get(folded(name)) ?? 0) + 1;
    while (time > 1 && written.has(folded(`${name}_${time}`))) time++;
    times.set(folded(name), time);
    return time === 1 ? name : `${name}_${time}`;
  });
}
