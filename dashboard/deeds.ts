// What each action writes, and how the operator's answer shows. These are the annotations that the commands set.
import { reasonKeyOf, removing, signed, type AnnotationChanges } from "../core/authors.js";
import { InputError } from "../core/errors.js";
import { ANNOTATIONS, runJobName } from "../core/names.js";
import { isObserved, refusalOfAction } from "../core/observing.js";
import { Relatives } from "../core/relatives.js";
import { isTaken, requestId, requestOn } from "../core/requests.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { checkRerun, checkRoomForRun, findRunToStop } from "../core/stops-and-reruns.js";
import { formatTime, SECOND } from "../core/time.js";
import { asPlainPause, pausesIn, TOGGLE_KEYS } from "../core/toggle.js";
import { keysAround } from "../core/until.js";
import type { Action, ActionResult } from "./action.js";

export interface Deed extends ActionResult {
  /** Absent if an earlier copy of the action has written them. */
  annotations?: AnnotationChanges;
  isShownBy: (job: ScheduledJob) => boolean;
}

export interface Circumstances {
  /** With its annotations. */
  job: ScheduledJob;
  /** The jobs of its namespace. */
  neighbours: ScheduledJob[];
  author?: string;
  now: number;
}

/** Throws an InputError for what the operator would refuse. */
export function deedFor(action: Action, { job, neighbours, author, now }: Circumstances): Deed {
  const { metadata, status } = job;
  if (isObserved(job) && action.action !== "silence" && action.action !== "unsilence") throw refusalOfAction(job);
  const sign = (key: string, value: string): AnnotationChanges => signed(author, metadata.uid, key, value);
  const endIn = (seconds: number): string => formatTime(now + seconds * SECOND);
  const lasting = (key: string, until: string, reason?: string): AnnotationChanges => ({
    ...sign(key, until),
    [reasonKeyOf(key)]: reason || null,
  });

  function request(key: string, value: string, check: () => unknown): Omit<Deed, "message"> {
    const isShownBy = (job: ScheduledJob): boolean => isTaken(job, key, value);
    const earlier = requestOn(metadata, key);
    if (earlier === value || isShownBy(job)) return { isShownBy };
    if (!isTaken(job, key, earlier)) {
      throw new InputError("The operator has not taken an earlier request, so nothing was asked. Try again later.");
    }
    check();
    return { isShownBy, annotations: sign(key, value) };
  }

  switch (action.action) {
    case "run": {
      const value = requestId(metadata, action.id);
      const jobName = runJobName(metadata, "Manual", value);
      const deed = request(ANNOTATIONS.trigger, value, () => checkRoomForRun(job));
      return { ...deed, jobName, message: `Triggered ${metadata.name}. Its Job is ${jobName}.` };
    }
    case "rerun": {
      const value = requestId(metadata, `${action.scheduledTime}/${action.id}`);
      const jobName = runJobName(metadata, "Rerun", value);
      const relatives = new Relatives(neighbours);
      const head = relatives.find(status?.chain?.head ?? "")?.scheduledJob ?? job;
      const deed = request(ANNOTATIONS.rerun, value, () => checkRerun(job, action.scheduledTime, { head, relatives }));
      return { ...deed, jobName, message: `Rerunning ${metadata.name}. Its Job is ${jobName}.` };
    }
    case "stop": {
      const { jobName } = action;
      const value = requestId(metadata, `${jobName}/${action.id}`);
      const deed = request(ANNOTATIONS.stop, value, () => findRunToStop(job, status?.active, jobName));
      return { ...deed, jobName, message: `Stopping ${jobName}.` };
    }
    case "silence": {
      const until = endIn(action.seconds);
      return {
        annotations: lasting(ANNOTATIONS.silencedUntil, until, action.reason),
        isShownBy: ({ status }) => status?.silenced?.until === until,
        message: `The alerts of ${metadata.name} are silenced. Runs go on, and are recorded.`,
      };
    }
    case "unsilence":
      return {
        annotations: removing(keysAround(ANNOTATIONS.silencedUntil)),
        isShownBy: ({ status }) => !status?.silenced,
        message: `Alerts are sent again for ${metadata.name}.`,
      };
    case "pause": {
      const until = action.seconds === undefined ? undefined : endIn(action.seconds);
      return {
        annotations: until
          ? lasting(ANNOTATIONS.disabledUntil, until, action.reason)
          : sign(ANNOTATIONS.disabled, asPlainPause(action.reason || undefined)),
        isShownBy: (job) => endsOfOwnPauses(job).includes(until),
        message: `${metadata.name} is paused. A run that has started goes on.`,
      };
    }
    case "resume": {
      const isStillPaused = job.spec.suspend || pausesIn(status?.disabled).some(({ level }) => level !== "job");
      return {
        annotations: removing(TOGGLE_KEYS),
        isShownBy: (job) => endsOfOwnPauses(job).length === 0,
        message: `The pause of ${metadata.name} has ended${isStillPaused ? ", but another still applies" : ""}.`,
      };
    }
  }
}

function endsOfOwnPauses({ status }: ScheduledJob): (string | undefined)[] {
  return pausesIn(status?.disabled).flatMap(({ level, until }) => (level === "job" ? [until] : []));
}
