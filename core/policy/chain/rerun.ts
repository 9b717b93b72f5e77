// A rerun in a chain rests on earlier verdicts, which must still be known.
import { InputError } from "../../errors.js";
import { isScheduled } from "../../resource/runs.js";
import { isNewTo, verdictAt, type Member } from "./member.js";
import { ruleOut } from "./run-if.js";
import { parentsOf, type Find } from "./shape.js";

/**
 * Throws an InputError if the job may not run again for this time.
 * @param below The jobs that the rerun is to carry on to.
 */
export function checkRerunInChain(member: Member, time: string, below: Member[], find: Find<Member>): void {
  checkOwnParents(member, time, find);
  const hadIt = ({ createdAt }: Member): boolean => createdAt <= Date.parse(time);
  const toRun = below.filter((job) => hadIt(job) && verdictAt(job.runs, time)?.verdict !== "Succeeded");
  const needed = toRun.flatMap((job) => [job, ...parentsOf(job.spec).flatMap((name) => find(name) ?? [])]);
  const own = verdictAt(member.runs, time);
  // After an outage, the verdict is on its way down together with the rerun.
  const willHear = (job: Member): boolean =>
    own !== undefined && isScheduled(own) && job.seen !== undefined && isNewTo(job, { ...own, scheduledTime: time });
  const unknown = needed.find((job) => job.name !== member.name && hadIt(job) && !knows(job, time) && !willHear(job));
  if (unknown) {
    throw new InputError(
      `The history of ${unknown.name} has no verdict for that time, so it is not known what should run after ${member.name}. Rerun each job with --only, or raise keep.verdicts for the next time.`,
    );
  }
}

function knows({ runs, open }: Member, time: string): boolean {
  return verdictAt(runs, time) !== undefined || open.some(({ scheduledTime }) => scheduledTime === time);
}

/** A job that its parents let run once may run again. */
function checkOwnParents({ name, spec, runs }: Member, time: string, find: Find<Member>): void {
  const own = verdictAt(runs, time);
  if (!spec.after || (own && own.reason !== "Upstream" && own.reason !== "ChainBroken" && own.jobName)) return;
  const parents = parentsOf(spec).map((name) => ({ name, run: verdictAt(find(name)?.runs ?? [], time) }));
  const unknown = parents.find(({ run }) => !run);
  if (unknown) {
    throw new InputError(
      `The history of ${unknown.name}, which ${name} runs after, has no verdict for that time. Use backfill or trigger to run ${name} regardless.`,
    );
  }
  const outcome = ruleOut(spec.runIf, parents);
  if (outcome)
    throw new InputError(`${name} is not to run for that time. ${outcome.message} Rerun the step that failed.`);
}
