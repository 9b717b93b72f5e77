// Promise 2: no occurrence starts twice unless you ask.
import { stamp } from "../time.js";
import { runOf, type Facts, type Violation } from "./facts.js";
import { isInherited, turnOf } from "./waves.js";
import { waveOf } from "./verdict-log.js";
import { hadJobMadeTwice, hadJobThatBypassedTheGate, leftNoTrace } from "./limits.js";

export function* oneStartEach(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) {
    const started = new Map<string, string>();
    for (const kubeJob of job.kubeJobs.filter(({ containers }) => containers.length > 0)) {
      const { name, containers, createdAt } = kubeJob;
      const { origin, time } = runOf(kubeJob);
      const shown = job.shownRuns.get(name);
      const run =
        origin === "Manual" || origin === "Rerun"
          ? waveOf(shown)
          : `${job.name} at ${stamp(time)} ${shown?.origin ?? ""}`;
      const span = { from: time, to: time };
      if (started.has(run) && !hadJobThatBypassedTheGate(job, span) && !hadJobMadeTwice(job, span)) {
        yield { kind: "2: started twice", detail: `${run}, as ${started.get(run)} and ${name}` };
      }
      if (!leftNoTrace(kubeJob, facts)) started.set(run, name);

      const retries = Math.max(...job.specsDuring(job.createdAt, createdAt).map((spec) => spec.retries));
      if (containers.length > retries + 1) yield { kind: "2: more attempts than retries allows", detail: name };

      const dueAt = shown && isInherited(shown, job) ? turnOf(shown, job) : time;
      const wasOverruled = facts.wasTroubled(job.createdAt, createdAt, ({ target }) => target === "suspend");
      if (origin === "Schedule" && job.specsDuring(time, dueAt).every(({ suspend }) => suspend) && !wasOverruled) {
        yield { kind: "2: a suspended occurrence was revived", detail: run };
      }
    }
  }
}
