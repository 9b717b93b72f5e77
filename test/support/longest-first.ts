import { basename } from "node:path";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** The files of test/cluster/, in the order in which they start. One that is not listed starts before them all. */
const STARTING_ORDER = [
  // It loads many jobs files, each within a time limit, so it starts among files that run few programs.
  "shipping",
  // These wait for several ticks.
  "migration observing lock stuck interference toggle containers chains bad-input",
  // These wait for one, or run many programs.
  "shared-dashboard walkthroughs incident obstacles calendars dashboard-job mail manual logins ownership cli dashboard",
  // On a calm machine, each of these takes about half a minute or less.
  "alerts archive images chart chart-dashboard security samples proxy test-alert script metrics platforms metadata yaml argocd",
].flatMap((names) => names.split(" "));

const placeOf = ({ project, moduleId }: TestSpecification) =>
  project.name === "cluster" ? STARTING_ORDER.indexOf(basename(moduleId, ".test.ts")) : -1;

/** Vitest goes by the size of a file until it has timed it, and size says nothing of how long a cluster test waits. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).sort((a, b) => placeOf(a) - placeOf(b));
  }
}
