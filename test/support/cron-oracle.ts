// The answers of Kubernetes' own cron library. Where the public data is absent, a test reports itself skipped.
import { existsSync, readFileSync } from "node:fs";

const ORACLE = new URL("../../../shared/cron/kubernetes-oracle.jsonl", import.meta.url);

export const hasCronOracle = existsSync(ORACLE);

export const cronOracleRows = () =>
  readFileSync(ORACLE, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
