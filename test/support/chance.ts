/** How hard the dearest properties are tried. The usual effort fits the suite's time; `EFFORT=10 SEED=7` looks further. */
export const SEED = Number(process.env.SEED ?? 1);
const EFFORT = Number(process.env.EFFORT ?? 1);

export const runs = (count) => Math.ceil(count * EFFORT);
