// Vitest's global setup: tests run the programs in dist/, so those must be current.
export { buildBundles as setup } from "../../scripts/build/bundles.js";
