// What stood in a job's way, and for how long.
import type { Action, Trouble } from "../journal.js";
import { SECOND } from "../time.js";
import { ownerOf } from "../world/objects.js";
import type { Facts } from "./facts.js";
import type { JobRecord } from "./job-record.js";

export interface Obstacle {
  job: JobRecord;
  /** For the kind of a violation. */
  label: string;
  /** The write that was refused. */
  refused?: Action;
  /** What Kubernetes said, if anything. */
  words?: string;
  /** It was the operator that met it. */
  isOperators?: boolean;
  /** Whether no run can start past it. */
  blocksRuns: boolean;
  /** Each time that it was met. */
  hits: number[];
}

/** Whoever still wants a write tries again within this time, or else at the next tick. */
const LONGEST_RETRY_MS = 65 * SECOND;
/** A server's error is no refusal until it has lasted so long. Meanwhile the operator tries again sooner. */
const PASSING_ERROR = { lastsMs: 15 * SECOND, retryMs: 10 * SECOND };
const BLOCKING: Action[] = ["create jobs", "update jobs", "create leases", "update leases", "create pods"];

/** @param operatorsPause An obstacle that the operator meets again after longer than this is a new one. */
export function obstaclesIn(facts: Facts, operatorsPause = LONGEST_RETRY_MS): Obstacle[] {
  return [...hinderedWrites(facts, operatorsPause), ...stuckPods(facts)].filter(({ job }) => facts.jobs.has(job.name));
}

function hinderedWrites(facts: Facts, operatorsPause: number): Obstacle[] {
  const obstacles: (Obstacle & { subject: string; trouble: Trouble })[] = [];
  for (const { time, actor, action, object, trouble, words } of facts.journal.all("hindrance")) {
    const job = action === "create events" ? undefined : facts.jobOf(object);
    if (!job) continue;
    const subject = `${actor} ${job.name} ${object.metadata.generateName ?? object.metadata.name}`;
    const known = obstacles.findLast((obstacle) => obstacle.subject === subject && obstacle.trouble === trouble);
    const mayYetPass = trouble.how === "storage" && known?.hits.at(-1) - known?.hits[0] < PASSING_ERROR.lastsMs;
    const pause = actor !== "operator" ? LONGEST_RETRY_MS : mayYetPass ? PASSING_ERROR.retryMs : operatorsPause;
    if (known && time - known.hits.at(-1) <= pause) known.hits.push(time);
    else {
      const label = words ? `the ${actor}'s refused "${action}"` : `an altered ${trouble.target}`;
      const [refused, blocksRuns] = [words && action, words && BLOCKING.includes(action)];
      obstacles.push({
        job,
        label,
        refused,
        words,
        blocksRuns,
        isOperators: actor === "operator",
        hits: [time],
        subject,
        trouble,
      });
    }
  }
  return obstacles;
}

function stuckPods(facts: Facts): Obstacle[] {
  const changes = facts.journal.all("change").filter(({ resource }) => resource === "pods");
  return changes.flatMap(({ time, actor, object }, index) => {
    const words = object.status.containerStatuses?.[0].state.waiting?.message;
    const kubeJob = facts.kubeJobs.get(ownerOf(object).uid);
    if (actor !== "kubelet" || !words || object.status.phase !== "Pending" || !kubeJob) return [];
    const next = changes.slice(index + 1).find((change) => change.object.metadata.uid === object.metadata.uid);
    const end = Math.min(next?.time ?? facts.journal.now, kubeJob.endedAt);
    const hits = [time];
    while (hits.at(-1) + 10 * SECOND < end) hits.push(hits.at(-1) + 10 * SECOND);
    return { job: kubeJob.job, label: "a pod that cannot start", words, blocksRuns: true, hits };
  });
}
