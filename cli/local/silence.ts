import { describeSilence } from "../../core/silence.js";
import * as silences from "../../local/actions/silence.js";
import type { LocalOptions } from "../../local/options.js";
import { silenceOf } from "../../local/rules/marks.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import { describeClearedSilence, describeNewSilence } from "../action-results.js";
import { endFrom } from "../ends.js";
import { print, tell } from "../output.js";
import { annotatedJobs, subjectOf, warnUnlessHeeded, type MarkOptions } from "./marking.js";
import { currentUser } from "./user.js";

/** The command has made sure of --for or --until. */
export async function silence(name: string, options: MarkOptions): Promise<void> {
  const directory = new StateDirectory(options.stateDir);
  const state = directory.readUnlessDamaged();
  const { id, zone } = await subjectOf(name, state, options);
  const until = endFrom(options, zone, Date.now())!;
  await silences.silence(directory, id, { until, reason: options.reason ?? "", by: currentUser() });
  warnUnlessHeeded(directory, state, "a silence");
  print(describeNewSilence(name, zone.show(until)));
}

export async function clearSilence(name: string, options: LocalOptions): Promise<void> {
  const directory = new StateDirectory(options.stateDir);
  const { id, zone } = await subjectOf(name, directory.readUnlessDamaged(), options);
  const before = silenceOf({ id, options: { timeZone: zone.name } }, directory.marks.read(), Date.now()).silence;
  await silences.clearSilence(directory, id);

  const job = (await annotatedJobs(options)).find((each) => each.id === id);
  const annotated = job && silenceOf(job, directory.marks.read(), Date.now()).silence;
  if (annotated) return tell(`An annotation in the jobs file still applies. ${describeSilence(annotated, zone.show)}`);
  print(describeClearedSilence(name, before !== undefined));
}
