// From a parent's end to its child's container, against a script that watches one Job and creates the next.
import { api, paths } from "../support/api.js";
import { openTenant } from "../support/tenant.js";
import { leaveFleets, namesOf, operatorAtRest } from "./fleet.js";
import { report } from "./report.js";
import { completions, idleTimes, work } from "./spans.js";

const [STEPS, ROUNDS] = [8, Number(process.env.ROUNDS ?? 3)];
const names = namesOf(STEPS);

const [chain, bare] = [await openTenant(), await openTenant()];
for (const [index, name] of names.entries()) {
  await chain.create(name, { ...work, ...(index === 0 ? { schedule: "manual" } : { after: [names[index - 1]] }) });
}
await operatorAtRest();
const { spec } = (await chain.cronJob(names[0])).spec.jobTemplate.spec.template;

const [ours, baseline] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  ours.push(...(await idleTimes(chain, await completions(chain, STEPS, () => chain.trigger(names[0])))));
  await operatorAtRest();
  const create = async (index: number) =>
    index < STEPS &&
    api.create(paths.jobs(bare.namespace), {
      metadata: { name: `${names[index]}-${round}` },
      spec: { template: { spec } },
    });
  baseline.push(...(await idleTimes(bare, await completions(bare, STEPS, () => create(0), create))));
}
report("From a parent's end to its child's container", { ours, baseline, unit: "ms", target: 1.25 });
await leaveFleets([chain, bare]);
