// npm run demo [-- --keep]
import { parseArgs } from "node:util";
import { exec, withCluster } from "./harness/cluster.js";

const { values } = parseArgs({ options: { keep: { type: "boolean" } } });

process.exitCode = await withCluster(() => exec([process.execPath, "--import=tsx", "test/demo-tour.ts"]), values);
