type Bound = { atMost: number } | { atLeast: number };

const rounded = (value: number) =>
  (value >= 100 ? Math.round(value) : Number(value.toPrecision(2))).toLocaleString("en");

/** Prints one figure, and whether it meets its target if it has one. */
export function report(what: string, value: number, unit: "ms" | "x" | "MiB" | "%", target?: Bound) {
  let verdict = "";
  if (target) {
    const [met, bound] =
      "atMost" in target
        ? [value <= target.atMost, `≤ ${target.atMost}`]
        : [value >= target.atLeast, `≥ ${target.atLeast}`];
    verdict = `${met ? "met   " : "MISSED"}  ${bound} ${unit}`;
  }
  console.log(`${what.padEnd(62)}${rounded(value).padStart(8)} ${unit.padEnd(5)}${verdict}`.trimEnd());
}

/** Measures at a tenth of `size` and at `size`, and prints how each of the times has grown. */
export async function atTwoSizes(
  what: string,
  size: number,
  measure: (size: number) => Promise<Record<string, number>>,
) {
  const [small, large] = [await measure(size / 10), await measure(size)];
  for (const [name, ms] of Object.entries(large)) {
    const before = small[name] ?? NaN;
    report(
      `${size.toLocaleString("en")} ${what}: ${name}`.padEnd(44) +
        `${rounded(before)} → ${rounded(ms)} ms`.padStart(18),
      ms / before,
      "x",
      { atMost: 10 },
    );
  }
}

export function percentile(values: number[], percent: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
  if (value === undefined) throw new Error("Nothing was measured.");
  return value;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median of each measurement. They take turns, so that a change in the machine's load falls on all alike. */
export async function medians<Name extends string>(runs: number, measures: Record<Name, () => Promise<number>>) {
  const all = Object.entries<() => Promise<number>>(measures).map(([name, measure]) => ({
    name,
    measure,
    seen: [] as number[],
  }));
  for (let run = 0; run < runs; run++) for (const { measure, seen } of all) seen.push(await measure());
  return Object.fromEntries(all.map(({ name, seen }) => [name, percentile(seen, 50)])) as Record<Name, number>;
}

export const median = async (runs: number, measure: () => Promise<number>) =>
  (await medians(runs, { measure })).measure;
