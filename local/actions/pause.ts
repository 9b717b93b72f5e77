// Each step of a scheduler reads the marks under the state's lock, so a pause holds from when it is written.
import { zoneOf } from "../../core/calendar/zone.js";
import { pausesAmong, spanOf } from "../rules/marks.js";
import { addPause, recordOf } from "../rules/state.js";
import type { NewMark } from "../store/mark-files.js";
import type { StateDirectory } from "../store/state-directory.js";

/** Without an ID, for all jobs. */
export async function disable(directory: StateDirectory, mark: NewMark, id?: string): Promise<void> {
  // A pause counts from its file's time, so note what the old file has covered before it is written again.
  await notePauses(directory, id);
  await directory.withLock(() => directory.marks.writePause(mark, id));
}

export async function enable(directory: StateDirectory, id?: string): Promise<void> {
  await notePauses(directory, id);
  directory.explainingFaults(() => directory.marks.removePauses(id));
}

/** Records what the marks have covered, so that those minutes will count as skipped and not as missed. */
async function notePauses(directory: StateDirectory, id: string | undefined): Promise<void> {
  const marks = directory.marks.readPauses(id);
  if (marks.length === 0) return;
  await directory.updateUnlessDamaged((state) => {
    const record = id === undefined ? undefined : recordOf(state, id);
    const holder = id === undefined ? state : record;
    // One that has ended counts too: no scheduler may have looked since.
    const pauses = pausesAmong(marks, { zone: zoneOf(record?.timing ?? {}), now: 0 });
    if (holder) for (const pause of pauses) addPause(holder, spanOf(pause, Date.now()));
  });
}
