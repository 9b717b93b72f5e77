// What `toggle` and `silence` have in common. Both must work in a deployment, while the jobs file does not load.
import { existsSync } from "node:fs";
import { zoneOf, type Zone } from "../../core/calendar/zone.js";
import { InputError, messageOf } from "../../core/errors.js";
import type { LocalOptions } from "../../local/options.js";
import type { LocalJob } from "../../local/rules/job.js";
import { recordOf, type State } from "../../local/rules/state.js";
import type { StateDirectory } from "../../local/store/state-directory.js";
import type { EndOptions } from "../options.js";
import { tell } from "../output.js";
import { findJob, idOf, jobsFileOf } from "./jobs.js";

export interface MarkOptions extends LocalOptions, EndOptions {
  reason?: string;
}

export async function subjectOf(
  name: string,
  state: State,
  options: LocalOptions,
): Promise<{ id: string; zone: Zone }> {
  const id = await idOf(name, state, options);
  return { id, zone: zoneOf(recordOf(state, id)?.timing ?? (await findJob(name, options)).job.options) };
}

/** The zone that all jobs have. Where they differ, an end must say which is meant. */
export async function zoneOfAll(state: State, options: MarkOptions): Promise<Zone> {
  const needsZone = options.until !== undefined && options.until.form !== "instant";
  let timings: { timeZone: string }[] = Object.values(state.jobs).map(({ timing }) => timing);
  if (needsZone && timings.length === 0) timings = (await jobsFileOf(options).load()).map((job) => job.options);
  const zones = new Set(timings.map((timing) => zoneOf(timing).name));
  if (needsZone && zones.size > 1) {
    throw new InputError(
      `The jobs have several zones: ${[...zones].join(", ")}. Give --until an offset, as in 2027-01-31T08:00+01:00, or use --for.`,
    );
  }
  return zoneOf(zones.size === 1 ? timings[0]! : {});
}

/** The jobs of a YAML file, whose annotations no command can change. */
export async function annotatedJobs(options: LocalOptions): Promise<LocalJob[]> {
  const file = jobsFileOf(options);
  if (file.isCode || !existsSync(file.path)) return [];
  try {
    return await file.load();
  } catch (error) {
    tell(`The annotations in ${file.path} were not looked at: ${messageOf(error)}`);
    return [];
  }
}

/** @param novelty What a scheduler of an earlier release would not heed. */
export function warnUnlessHeeded(directory: StateDirectory, state: State, novelty?: string): void {
  if (!existsSync(directory.stateFile))
    return tell(`No scheduler has used ${directory.path} yet. Is --state-dir right?`);
  const scheduled = Object.values(state.jobs).filter(({ timing }) => timing.schedule !== "manual");
  if (novelty && scheduled.length > 0 && !scheduled.some(({ home }) => home)) {
    tell(`The last scheduler here was of an earlier release, which ignores ${novelty}. If it still runs, restart it.`);
  }
}
