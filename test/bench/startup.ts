// How long the two commands take to start, against Node doing nothing. It needs `npm run build`.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BUNDLE_KEY } from "../../core/runner-contract.js";
import { buildBundle } from "../../runner/jobs-file/bundle.js";
import { report, timed } from "./report.js";

const ROUNDS = 101;
const EMPTY_JOB = `import { defineJob } from "cronward";
export default [defineJob({ name: "empty", configure: (job) => job.everyHour(), execute() {} })];`;

const directory = mkdtempSync(join(tmpdir(), "cronward-bench-"));
try {
  const [source, bundle] = [join(directory, "jobs.ts"), join(directory, BUNDLE_KEY)];
  writeFileSync(source, EMPTY_JOB);
  writeFileSync(bundle, (await buildBundle(source)).compressed);

  const contenders = [
    ["-e", "0"],
    ["dist/run-job.cjs", "empty", "--jobs", bundle, "--state-dir", directory],
    ["dist/run-job.cjs", "--", "true"],
    ["dist/cli.cjs", "--help"],
  ];
  // A variable such as NODE_EXTRA_CA_CERTS slows Node's own start, which would flatter the ratios.
  const options = { stdio: "pipe", env: {} } as const;
  // They take turns, so that a busy moment slows them all alike.
  const times = contenders.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, args] of contenders.entries()) {
      times[index].push(await timed(async () => execFileSync(process.execPath, args, options)));
    }
  }

  const [baseline, runJob, command, help] = times;
  report("run-job on an empty bundled job, against node -e 0", { ours: runJob, baseline, unit: "ms", target: 1.5 });
  report("run-job -- true, against node -e 0", { ours: command, baseline, unit: "ms" });
  report("cronward --help, against node -e 0", { ours: help, baseline, unit: "ms", target: 2 });
} finally {
  rmSync(directory, { recursive: true });
}
