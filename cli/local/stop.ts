import { setTimeout as sleep } from "node:timers/promises";
import { runToStop } from "../../core/policy/stop.js";
import { SECOND } from "../../core/time.js";
import { Stop } from "../../local/actions/stop.js";
import type { LocalOptions } from "../../local/options.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import { describeStop } from "../action-results.js";
import { print, tell } from "../output.js";
import { Viewer } from "./job-view.js";
import { idOf } from "./jobs.js";
import { currentUser } from "./user.js";

const POLL_MS = 100;

export interface StopOptions extends LocalOptions {
  run?: string;
  timeout: number;
}

export async function stop(name: string, { run: wanted, timeout, ...options }: StopOptions): Promise<void> {
  const directory = new StateDirectory(options.stateDir);
  const viewer = new Viewer(directory);
  const id = await idOf(name, viewer.state, options);
  const open = viewer.historyOf(id).active.map(({ jobName, state }) => ({ jobName, isRunning: state !== "Waiting" }));
  const { jobName: runId } = runToStop(name, open, wanted);

  const request = new Stop(directory, id, runId, currentUser());
  const end = performance.now() + timeout * SECOND;
  let verdict = await request.advance();
  if (!verdict) tell(`Waiting for ${runId} to end. Its processes get SIGTERM, and SIGKILL 10 seconds later.`);
  while (!verdict) {
    if (performance.now() > end) throw new Error(`The stop holds, but after ${timeout} s ${runId} has not ended.`);
    await sleep(POLL_MS);
    verdict = await request.advance();
  }
  print(describeStop(runId, verdict));
}
