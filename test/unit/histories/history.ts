// Plays one random history, and lists the promises that it broke.
import { ANNOTATIONS } from "../../../core/names.js";
import { formatTime, MINUTE } from "../../../core/time.js";
import { NOON, scheduledJob } from "../../support/objects.js";
import { Controllers, isDue } from "./controllers.js";
import { Operator } from "./operator.js";
import { World } from "./world.js";

export class History {
  readonly world = new World();
  readonly controllers = new Controllers(this.world);
  readonly operator: Operator;
  readonly names: string[];
  private triggers = 0;

  constructor(specs: object[], decide, start?: string) {
    if (start) this.world.now = Date.parse(start);
    this.names = specs.map((_, index) => `job${index}`);
    for (const [index, spec] of specs.entries()) {
      this.world.create(
        "scheduledJobs",
        scheduledJob({ ...spec, command: undefined, image: "work" }, this.names[index]),
      );
    }
    this.operator = new Operator(this.world, decide);
  }

  private name = (index: number) => this.names[index % this.names.length];
  private patch = (index: number, patch: object) =>
    this.world.patch("scheduledJobs", this.world.get("scheduledJobs", this.name(index)), patch);

  /** What a history is made of. */
  readonly steps = {
    wait: (seconds: number) => (this.world.now += seconds * 1000),
    toTheMinute: () => (this.world.now = (Math.floor(this.world.now / MINUTE) + 1) * MINUTE + 100),
    cronJobController: () => this.controllers.syncCronJobs(),
    node: (runSeconds: number) => {
      this.controllers.runSeconds = runSeconds;
      this.controllers.runPods();
      this.controllers.syncJobs();
    },
    watch: (kinds) => this.operator.watch(kinds),
    reconcile: (index: number, writes: number) => this.operator.reconcile(this.name(index), writes),
    /** The operator writes between the controller's read and its own writes. */
    race: (index: number, writes: number) => {
      const cronJob = this.world.get("cronJobs", this.name(index));
      this.steps.reconcile(index, writes);
      if (cronJob) this.controllers.syncCronJob(cronJob);
    },
    crash: () => this.operator.restart(),
    refuse: (kinds: string[]) => (this.operator.refused = kinds),
    toggle: (disabled: boolean) => (this.world.disabled = disabled),
    edit: (index: number, spec: object) => this.patch(index, { spec }),
    trigger: (index: number) => {
      // As the CLI does, it never overwrites a request that has not been taken.
      this.operator.restart();
      this.steps.reconcile(index, 50);
      this.patch(index, { metadata: { annotations: { [ANNOTATIONS.trigger]: `t${++this.triggers}` } } });
    },
    /** Everything works for a moment. */
    calm: (seconds: number, runSeconds = 1) => {
      this.steps.wait(seconds);
      this.steps.node(runSeconds);
      this.steps.cronJobController();
      this.operator.watch();
      return this.names.map((name) => this.operator.reconcile(name, 50)).every(Boolean);
    },
  };

  /** Lets everything work for a while. */
  pass(seconds: number, runSeconds = 5) {
    for (let passed = 0; passed < seconds; passed += 5) this.steps.calm(5, runSeconds);
  }

  announced = (reason: string) => this.operator.announced.filter((event) => event.reason === reason);

  /** Stops the schedules, and lets everything that is under way come to its end. */
  finish(): string[] {
    this.steps.toggle(false);
    this.steps.refuse([]);
    for (const index of this.names.keys()) this.steps.edit(index, { schedule: "manual", suspend: false });
    const isBusy = ({ status }) => status.active || status.ledger.eras.length > 1;
    let rounds = 0;
    while (!this.steps.calm(rounds % 8 === 7 ? 61 : 4) || this.world.all("scheduledJobs").some(isBusy) || rounds < 2) {
      if (++rounds > 2000) return [`it never settles: ${JSON.stringify(this.world.all("scheduledJobs").find(isBusy))}`];
    }
    return [
      ...this.brokenByStarts(),
      ...this.names.flatMap((name) => this.brokenByVerdicts(name)),
      ...this.leftovers(),
    ];
  }

  private brokenByStarts(): string[] {
    return this.controllers.starts.flatMap(({ name, run, overlaps }, index, starts) => [
      ...(overlaps ? [`${name} overlapped ${overlaps}`] : []),
      ...(starts.findIndex((other) => other.run === run) < index ? [`${run} started twice`] : []),
    ]);
  }

  private leftovers(): string[] {
    const manual = this.operator.announced.filter(({ message }) => message.includes("(Manual")).length;
    return [
      ...this.world.all("leases").map(({ metadata }) => `the Lease ${metadata.name} was left`),
      ...(manual === this.triggers ? [] : [`${this.triggers} triggers got ${manual} verdicts`]),
    ];
  }

  private brokenByVerdicts(name: string): string[] {
    const verdicts = this.operator.announced.flatMap((event) => {
      const [, count = "1", time] =
        /^(?:Run|(\d+) runs from \S+ to) (\S+) \((?:Schedule|CatchUp)/.exec(event.message) ?? [];
      return event.name === name && time ? { time, count: Number(count), verdict: event.reason } : [];
    });
    const due = this.occurrencesOf(name);
    const total = verdicts.reduce((sum, { count }) => sum + count, 0);
    const started = due.filter((time) => this.controllers.starts.some(({ run }) => run === `${name} ${time}`));
    const succeeded = verdicts
      .filter(({ verdict }) => verdict === "Succeeded")
      .map(({ time }) => time)
      .sort();
    return [
      total !== due.length && `${name} had ${due.length} occurrences and ${total} verdicts`,
      new Set(verdicts.map(({ time }) => time)).size < verdicts.length && `an occurrence of ${name} has two verdicts`,
      started.join() !== succeeded.join() && `${name} ran at ${started}, and reports ${succeeded}`,
    ].filter(Boolean);
  }

  /** An edit counts from when the operator gave it to the CronJob. */
  private occurrencesOf(name: string): string[] {
    const versions = this.world.changes.cronJobs.filter(({ object }) => object.metadata.name === name);
    const due = [];
    for (let time = NOON + MINUTE; time <= this.world.now; time += MINUTE) {
      const { object } = versions.findLast((version) => version.time < time) ?? versions[0];
      const { schedule } = JSON.parse(object.metadata.annotations[ANNOTATIONS.era]);
      if (schedule !== "manual" && isDue(schedule, time)) due.push(formatTime(time));
    }
    return due;
  }
}
