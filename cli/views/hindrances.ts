// What keeps a job from running, or its alerts from going out.
import { zoneOf } from "../../core/calendar/zone.js";
import { describeHoldUp } from "../../core/open-run-view.js";
import { isObstacle } from "../../core/resource/runs.js";
import type { Status } from "../../core/resource/status.js";
import { describeSilence } from "../../core/silence.js";
import { asSentence } from "../../core/text.js";
import type { JobView, PauseView } from "./job-view.js";

export function describeRefusedStatus(message: string): string {
  return `Its status is out of date. ${message}`;
}

export function describeOverdue(
  { scheduledTime, message }: NonNullable<Status["overdue"]>,
  showTime: (time: string) => string,
): string {
  return `The run of ${showTime(scheduledTime)} is overdue. ${message}`;
}

/** The end of any other would be read as the time when the job resumes. Among equals it is the widest. */
function lastToEnd(pauses: PauseView[]): PauseView | undefined {
  const endless = pauses.find(({ until }) => until === undefined);
  return endless ?? pauses.toSorted((a, b) => Date.parse(b.until ?? "") - Date.parse(a.until ?? ""))[0];
}

/** Each cause once. Of several waiting runs it tells of one, and of an obstacle before an ordinary wait. */
export function describeHindrances(job: JobView): string | undefined {
  const { statusRefused, problems = [], overdue, active, pauses, silenced } = job;
  const { show } = zoneOf(job);
  const held = active.find(({ waiting }) => waiting && isObstacle(waiting)) ?? active.find(describeHoldUp);
  const wait = held?.waiting?.message;
  const isAProblem = (cause?: string): boolean => problems.some(({ message }) => cause && message.includes(cause));
  const reasons = [
    statusRefused && describeRefusedStatus(statusRefused),
    ...problems.map(({ reason, message }) => `${reason}: ${message}`),
    overdue && !isAProblem(overdue.message) && overdue.message !== wait && describeOverdue(overdue, show),
    held && !isAProblem(wait) && describeHoldUp(held),
    lastToEnd(pauses)?.message,
    silenced && describeSilence(silenced, show),
  ].filter((reason) => typeof reason === "string");
  // A reason that a user gave may lack its full stop.
  return reasons.length > 0 ? reasons.reduce((all, next) => `${asSentence(all)} ${next}`) : undefined;
}
