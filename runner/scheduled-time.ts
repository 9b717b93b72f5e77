import { InputError } from "../core/errors.js";
import { RUN_ENVIRONMENT } from "../core/runner-contract.js";
import { formatTime, MINUTE } from "../core/time.js";

/** Eight digits last until the year 2160. */
const EPOCH_MINUTES = /-(\d{8})$/;
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?:(:\d\d)(?:[.,]\d+)?)? ?(Z|[+-]\d\d:?\d\d)?)?$/;
const EXAMPLE = "2030-01-31T08:00:00Z";

/** Puts the run's time in the environment, for the work and all that it starts, in the form that the operator uses. */
export function exportScheduledTime(flag: string | undefined): void {
  process.env[RUN_ENVIRONMENT.scheduledTime] = formatTime(scheduledTimeOf(flag, process.env));
}

export function scheduledTimeOf(flag: string | undefined, env: NodeJS.ProcessEnv): number {
  if (flag !== undefined) return parseTime("--scheduled-time", flag);
  const variable = env[RUN_ENVIRONMENT.scheduledTime];
  if (variable) return parseTime(RUN_ENVIRONMENT.scheduledTime, variable);
  const minutes = EPOCH_MINUTES.exec(env[RUN_ENVIRONMENT.runId] ?? "")?.[1];
  return minutes ? Number(minutes) * MINUTE : Date.now();
}

/** Date.parse alone takes "1" for the year 2001, 30 February for a day in March, and no offset for the machine's. */
function parseTime(source: string, text: string): number {
  const refusal = (problem: string): InputError => new InputError(`${source}: ${JSON.stringify(text)} ${problem}`);
  const [, day, clock, seconds = ":00", offset] = TIME.exec(text.trim().toUpperCase()) ?? [];
  if (!day) throw refusal(`is not a time; write it as in ${EXAMPLE}`);
  if (clock && !offset) throw refusal("has no offset; end it in Z for UTC, or in an offset such as +01:00");

  const wallClock = `${day}T${clock ?? "00:00"}${seconds}`;
  const time = Date.parse(`${wallClock}${offset ?? "Z"}`);
  const exists = !Number.isNaN(time) && formatTime(Date.parse(`${wallClock}Z`)) === `${wallClock}Z`;
  if (!exists) throw refusal("names a day, a time of day or an offset that does not exist");
  return time;
}
