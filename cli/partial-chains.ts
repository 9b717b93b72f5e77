// The chains of a file that may hold only a part of them: a parent that is not in it may be in the cluster.
import { InputError } from "../core/errors.js";
import { resourceNameOf } from "../core/job-options.js";
import { parentsOf, placeInChain, type Link } from "../core/policy/chain/shape.js";

/** Puts each job of one namespace after its parents. Throws an InputError for a cycle, or for two heads. */
export function parentsFirst<T extends Link>(jobs: T[]): T[] {
  const names = new Set(jobs.map(({ name }) => resourceNameOf(name)));
  const links = new Map(
    jobs.map((job) => {
      const after = job.spec.after && parentsOf(job.spec).filter((parent) => names.has(parent));
      const name = resourceNameOf(job.name);
      return [name, { name, spec: { after }, job }];
    }),
  );
  const placed = [...links.values()].map((link) => ({
    job: link.job,
    ...placeInChain(link, (name) => links.get(name)),
  }));
  const broken = placed.find(({ fault }) => fault?.isOwn);
  if (broken) throw new InputError(`Job "${broken.job.name}": ${broken.fault?.message}`);
  return placed.sort((a, b) => a.ancestors.length - b.ancestors.length).map(({ job }) => job);
}
