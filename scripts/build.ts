// Builds dist/: the programs, and the job API with its types.
import { buildBundles } from "./build/bundles.js";
import { buildTypes } from "./build/types.js";

await Promise.all([buildBundles(), buildTypes()]);
