// Each step of a scheduler reads the marks under the state's lock, so a silence holds from when it is written.
import { recordOf } from "../rules/state.js";
import type { NewMark } from "../store/mark-files.js";
import type { StateDirectory } from "../store/state-directory.js";

export async function silence(directory: StateDirectory, id: string, mark: Required<NewMark>): Promise<void> {
  await directory.withLock(() => directory.marks.writeSilence(mark, id));
  // If the job still fails at the end, an alert is owed, even if no scheduler sees the silence while it lasts.
  await directory.updateUnlessDamaged((state) => {
    const record = recordOf(state, id);
    if (record) record.silencedUntil = mark.until;
  });
}

export async function clearSilence(directory: StateDirectory, id: string): Promise<void> {
  if (!directory.marks.read().silences.has(id)) return;
  directory.explainingFaults(() => directory.marks.removeSilence(id));
  await directory.updateUnlessDamaged((state) => {
    const record = recordOf(state, id);
    if (record?.silencedUntil) record.silencedUntil = Math.min(record.silencedUntil, Date.now());
  });
}
