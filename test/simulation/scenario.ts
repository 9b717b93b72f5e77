// For tests that tell one story: play some steps, and look at what came of them.
import type { Action, Json } from "./journal.js";
import { Simulation } from "./simulation.js";
import type { Step } from "./steps.js";
import { timelineOf } from "./timeline.js";

export class Scenario extends Simulation {
  /** With TRACE set, it prints the timeline too. */
  override async finish() {
    const violations = await super.finish();
    if (process.env.TRACE) console.log(this.timeline);
    return violations;
  }

  get timeline(): string {
    return timelineOf(this.journal);
  }

  /** The occurrence that each container was started for, in order. */
  get starts(): string[] {
    return this.journal.all("containerStart").map(({ environment }) => {
      const minutes = Number(environment.CRONWARD_RUN_ID.split("-").at(-1));
      return environment.CRONWARD_SCHEDULED_TIME || new Date(minutes * 60_000).toISOString().replace(".000", "");
    });
  }

  startsOf(job: string): Json[] {
    return this.journal.all("containerStart").filter(({ environment }) => environment.CRONWARD_NAME === job);
  }

  /** The entries of `status.runs` with this verdict, newest first. */
  runs(job: string, verdict: string): Json[] {
    return this.status(job).runs?.filter((run) => run.verdict === verdict) ?? [];
  }

  condition(job: string, type = "Ready"): Json {
    return this.status(job).conditions.find((condition) => condition.type === type);
  }

  events(reason: string): Json[] {
    return this.list("events").filter((event) => event.reason === reason);
  }

  /** The notifications that reached an address. */
  mailTo(address: string): Json[] {
    const mails = this.journal.all("mail").filter(({ to, isRefused }) => to === address && !isRefused);
    return mails.map(({ notification }) => notification);
  }

  /** The operator's writes that changed something, of one kind or of all. */
  writes(action?: Action) {
    return this.journal
      .all("change")
      .filter((change) => change.actor === "operator" && change.action === (action ?? change.action));
  }
}

/** Begins at 12:00:40 UTC on 1 June 2027, with the operator starting and no job. */
export function play(...steps: Step[]): Promise<Scenario> {
  return new Scenario().play(...steps);
}
