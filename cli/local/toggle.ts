import type { Zone } from "../../core/calendar/zone.js";
import * as pauses from "../../local/actions/pause.js";
import type { LocalOptions } from "../../local/options.js";
import { describeDisabled, ownPausesOf, pausesAmong, pausesOfAll } from "../../local/rules/marks.js";
import { recordOf, type State } from "../../local/rules/state.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import { endFrom } from "../ends.js";
import { tell } from "../output.js";
import { annotatedJobs, subjectOf, warnUnlessHeeded, zoneOfAll, type MarkOptions } from "./marking.js";
import { currentUser } from "./user.js";

/** Without an ID it is all jobs. */
interface Scope {
  directory: StateDirectory;
  state: State;
  id?: string;
  zone: Zone;
}

export async function disable(name: string | undefined, options: MarkOptions): Promise<void> {
  const { directory, state, id, zone } = await scopeOf(name, options);
  const now = Date.now();
  const until = endFrom(options, zone, now);
  await pauses.disable(directory, { reason: options.reason ?? "", by: currentUser(), until }, id);

  warnUnlessHeeded(directory, state, until ? "a pause that ends" : name && "the pause of one job");
  const held = pausesAmong(directory.marks.readPauses(id), { zone, now });
  const ours = held.find((pause) => (until ? pause.until : !pause.until));
  if (ours) tell(describeDisabled(ours, zone, name));
  const plain = until && held.find((pause) => !pause.until);
  if (plain) tell(`A pause with no end applies too. ${describeDisabled(plain, zone, name)}`);
}

export async function enable(name: string | undefined, options: LocalOptions): Promise<void> {
  const { directory, state, id } = await scopeOf(name, options);
  await pauses.enable(directory, id);
  warnUnlessHeeded(directory, state);
  tell(`Scheduling is enabled${name ? ` for ${name}` : ""}.`);

  // Each level disables by itself.
  const marks = directory.marks.read();
  const now = Date.now();
  if (pausesOfAll(marks, now).length > 0) tell("It is still disabled for all jobs.");
  const marked = (name ? [] : [...marks.pauses.keys()]).filter(
    (other) => ownPausesOf({ id: other, options: recordOf(state, other)?.timing ?? {} }, marks, now).length > 0,
  );
  if (marked.length > 0) tell(`It is still disabled for: ${marked.join(", ")}.`);
  const annotated = (await annotatedJobs(options))
    .filter((job) => (id ?? job.id) === job.id && ownPausesOf(job, { ...marks, pauses: new Map() }, now).length > 0)
    .map((job) => job.name);
  if (annotated.length > 0) tell(`An annotation in the jobs file still disables: ${annotated.join(", ")}.`);
}

async function scopeOf(name: string | undefined, options: MarkOptions): Promise<Scope> {
  const directory = new StateDirectory(options.stateDir);
  const state = directory.readUnlessDamaged();
  const subject =
    name === undefined ? { zone: await zoneOfAll(state, options) } : await subjectOf(name, state, options);
  return { directory, state, ...subject };
}
