// npm run demo [-- --keep]
import { parseArgs } from "node:util";
import { exec, whyNoCluster, withCluster } from "../harness/cluster.js";
import { tourLocalMode } from "./local-tour.js";

const { values } = parseArgs({ options: { keep: { type: "boolean" } } });

const obstacle = await whyNoCluster();
if (obstacle) {
  console.log(`No cluster can be had here, so this shows local mode: ${obstacle}.`);
  await tourLocalMode();
} else {
  const tour = () => exec([process.execPath, "--import=tsx", "test/demo/cluster-tour.ts"]);
  process.exitCode = await withCluster(tour, { keep: values.keep, testTools: false });
}
