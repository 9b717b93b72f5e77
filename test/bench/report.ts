const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** By nearest rank. */
export const percentile = (values: number[], rank: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1];

/** Prints the median of our figures beside the median of the baseline's. */
export function report(work: string, { ours, baseline, unit, target = undefined }) {
  const [a, b] = [median([ours].flat()), median([baseline].flat())];
  const verdict = target ? ` (target ${target}x, ${a / b <= target ? "holds" : "MISSED"})` : "";
  const figure = (value: number) => `${Number(value.toPrecision(3))} ${unit}`;
  const range = (values: number[]) => `${figure(Math.min(...values))} to ${figure(Math.max(...values))}`;
  const rounds =
    [ours].flat().length > 1 ? `; ours ranged from ${range(ours)}, the baseline from ${range(baseline)}` : "";
  console.log(`${work}: ${figure(a)} against ${figure(b)} = ${(a / b).toPrecision(3)}x${verdict}${rounds}`);
}

export async function timed(work: () => Promise<unknown>) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
