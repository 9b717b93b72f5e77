// Builds dist/: the programs, and the job API with its types.
import { buildBundles } from "./build/bundles.js";

await buildBundles();
