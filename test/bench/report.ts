const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Prints the median of our figures beside the median of the baseline's. */
export function report(work: string, { ours, baseline, unit, target = undefined }) {
  const [a, b] = [median([ours].flat()), median([baseline].flat())];
  const verdict = target ? ` (target ${target}x, ${a / b <= target ? "holds" : "MISSED"})` : "";
  const figure = (value: number) => `${Number(value.toPrecision(3))} ${unit}`;
  console.log(`${work}: ${figure(a)} against ${figure(b)} = ${(a / b).toPrecision(3)}x${verdict}`);
}

export async function timed(work: () => Promise<unknown>) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
