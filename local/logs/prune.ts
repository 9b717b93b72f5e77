import { readdirSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { DAY } from "../../core/time.js";
import { runIdOf } from "../rules/run-id.js";
import { recordOf, type State } from "../rules/state.js";
import { unlessAbsent } from "../store/files.js";
import { logFolderOf } from "./layout.js";

const KEPT_LOGS = 100;
const KEPT_DAYS = 30;

export const WHAT_IS_KEPT = `A job's last ${KEPT_LOGS} logs are kept, for ${KEPT_DAYS} days.`;

/** Removes the old logs of these jobs, or of all. That of a run which goes on, or is still to be mailed, stays. */
export async function pruneLogs(logs: string, state: State, ids = Object.keys(state.jobs)): Promise<void> {
  for (const id of ids) {
    const { running = [], outbox } = recordOf(state, id) ?? {};
    const owed = outbox?.notifications.flatMap(({ run }) => run.jobName ?? []) ?? [];
    const needed = [...running.map((run) => runIdOf(id, run)), ...owed].map((runId) => logFolderOf(logs, id, runId));

    const newestFirst = (unlessAbsent(() => readdirSync(join(logs, id))) ?? [])
      // The state directory may be one that holds a `logs` of the user's own.
      .filter((name) => /^(\d{8}|[mr][\da-z]{8,9})$/.test(name))
      .map((name) => join(logs, id, name))
      .map((folder) => ({ folder, time: unlessAbsent(() => statSync(folder).mtimeMs) ?? 0 }))
      .sort((a, b) => b.time - a.time);
    for (const [index, { folder, time }] of newestFirst.entries()) {
      const isOld = index >= KEPT_LOGS || Date.now() - time > KEPT_DAYS * DAY;
      if (isOld && !needed.includes(folder)) await rm(folder, { recursive: true, force: true });
    }
  }
}
