// What a job's CronJob does not show, because the operator does it.
import type { Spec } from "../../core/resource/spec.js";

export function operatorNotes({ except = [], whenExcepted = "Skip", notBefore, notAfter, ...spec }: Spec): string[] {
  const fate = whenExcepted === "Skip" ? "skip" : "move";
  const notes = [
    except.length > 0 &&
      `except: to ${fate} an occurrence, the operator sets the CronJob to one run at a time, from seven days before.`,
    notBefore && `notBefore: the operator keeps the CronJob suspended until seven days before ${notBefore}.`,
    notAfter &&
      `notAfter: the operator sets the CronJob to each of the last runs in turn, and suspends it after ${notAfter}.`,
    spec.after && `after: the CronJob never fires. The operator makes a Job from it after ${spec.after.join(", ")}.`,
    spec.pool && `pool: each Job is made suspended, and the operator starts it once ${spec.pool.name} has a slot.`,
    spec.whenLocked === "Replace" &&
      "whenLocked: each Job is made suspended, and the operator starts it once it has stopped the older run.",
  ];
  return notes.flatMap((note) => note || []);
}
