import { buildBundles } from "../../scripts/build/bundles.js";
import { folderOfTheRun } from "./folders.js";

/** Runs once, before Vitest starts its workers. */
export async function setup() {
  folderOfTheRun();
  // Tests run the programs in dist/, so those must be current.
  await buildBundles();
}
