// npm run bench [-- NAME...]: prints each figure beside its baseline from the same run.
import { availableParallelism, cpus } from "node:os";
import { exec, withCluster } from "../harness/cluster.js";

/** Each is a module beside this one, and runs in a process of its own. */
const ON_CLUSTER = ["ready"];

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !ON_CLUSTER.includes(name));
if (unknown.length > 0) throw new Error(`No benchmark ${unknown.join(", ")}. There are: ${ON_CLUSTER.join(", ")}`);
const chosen = (names: string[]) => names.filter((name) => asked.length === 0 || asked.includes(name));

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}`);
await withCluster(async () => {
  for (const name of chosen(ON_CLUSTER)) {
    process.exitCode ||= await exec([process.execPath, "--import=tsx", `test/bench/${name}.ts`]);
  }
});
