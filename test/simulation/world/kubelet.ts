// Runs pods of one container, and notes in the journal what each really did.
import type { Json } from "../journal.js";
import { SECOND, stamp } from "../time.js";
import type { Cluster } from "./cluster.js";
import { APP_LABEL, hasEnded } from "./objects.js";

/** What a container does after so many seconds. One that hangs ignores SIGTERM too; one that vanishes lost its node. */
export interface Fate {
  end: "succeed" | "fail" | "runOutOfMemory" | "hang" | "vanish";
  seconds: number;
}

interface Sandbox {
  pod: Json;
  /** These two are set while its container runs. */
  fate?: Fate;
  startedAt?: number;
  /** With `restartPolicy: OnFailure`: how often the container was started again, and how it ended before. */
  restartCount?: number;
  lastState?: Json;
  /** Set once the pod has been told to stop, with what its status is to say. */
  interruption?: { reason?: string; message?: string };
}

const USUAL_FATE: Fate = { end: "succeed", seconds: 5 };
const START_MS = 300;
const RESTART_MS = { second: 10 * SECOND, longest: 300 * SECOND };
const STOP_MS = { willing: SECOND, killed: 30 * SECOND };

const BAD_IMAGE = { reason: "ImagePullBackOff", message: 'Back-off pulling image "nowhere.example.com/work"' };
const CRASH_LOOP = { reason: "CrashLoopBackOff", message: "back-off restarting failed container" };
const TIMEOUT = {
  reason: "DeadlineExceeded",
  message: "Pod was active on the node longer than the specified deadline",
};
const NODE_LOST = { type: "DisruptionTarget", status: "True", message: "PodGC: node no longer exists" };

export class Kubelet {
  /** By the job's name: what its containers do from now on. */
  readonly fates = new Map<string, Fate>();
  private readonly sandboxes = new Map<string, Sandbox>();

  constructor(private readonly cluster: Cluster) {
    cluster.api.watch("pods", ({ object: pod, previous }) => {
      if (!previous) this.accept(pod);
      const sandbox = this.sandboxes.get(pod.metadata.uid);
      if (!sandbox || hasEnded(pod)) return;
      sandbox.pod = pod;
      if (pod.metadata.deletionTimestamp) this.interrupt(sandbox, {});
      const { activeDeadlineSeconds } = pod.spec;
      if (activeDeadlineSeconds === previous?.spec.activeDeadlineSeconds) return;
      const deadline = Date.parse(pod.metadata.creationTimestamp) + activeDeadlineSeconds * SECOND;
      cluster.clock.after(Math.max(0, deadline - cluster.clock.now), () => this.interrupt(sandbox, TIMEOUT));
    });
  }

  /** Lets what runs succeed now, and makes every later run a short one. */
  hurry(): void {
    this.fates.clear();
    for (const sandbox of this.sandboxes.values()) if (sandbox.fate) this.exit(sandbox, 0);
  }

  private accept(pod: Json): void {
    const { clock, troubles } = this.cluster;
    const sandbox: Sandbox = { pod };
    this.sandboxes.set(pod.metadata.uid, sandbox);
    const job = jobOf(pod);
    clock.after(this.cluster.delay(START_MS), () => {
      if (sandbox.interruption) return;
      if (troubles.find("badImage", job)) {
        this.report(sandbox, { phase: "Pending" }, { waiting: BAD_IMAGE });
        this.cluster.warn("kubelet", "Pod", pod, "Failed", BAD_IMAGE.message);
      }
      troubles.whenFreeOf("badImage", job, () => this.start(sandbox));
    });
  }

  private start(sandbox: Sandbox): void {
    if (sandbox.interruption) return;
    const { clock, journal } = this.cluster;
    const fate = this.fates.get(jobOf(sandbox.pod)) ?? USUAL_FATE;
    if (sandbox.lastState) sandbox.restartCount = (sandbox.restartCount ?? 0) + 1;
    Object.assign(sandbox, { fate, startedAt: clock.now });
    journal.note("containerStart", { pod: sandbox.pod, environment: environmentOf(sandbox.pod) });
    this.report(sandbox, { phase: "Running" }, { running: { startedAt: stamp(clock.now) } });
    if (fate.end === "hang") return;
    clock.after(fate.seconds * SECOND, () => {
      if (fate.end === "vanish") this.vanish(sandbox);
      else if (fate.end === "runOutOfMemory") this.exit(sandbox, 137, "OOMKilled");
      else this.exit(sandbox, fate.end === "succeed" ? 0 : 1);
    });
  }

  private interrupt(sandbox: Sandbox, interruption: Sandbox["interruption"]): void {
    if (sandbox.interruption) return;
    sandbox.interruption = interruption;
    const isStubborn = sandbox.fate?.end === "hang";
    this.cluster.clock.after(isStubborn ? STOP_MS.killed : STOP_MS.willing, () => this.exit(sandbox, 137));
  }

  /** A container that has been told to stop never gets its work done. */
  private exit(sandbox: Sandbox, ownExitCode: number, ownReason = "Error"): void {
    const { pod, interruption, startedAt, lastState } = sandbox;
    if (!this.sandboxes.has(pod.metadata.uid)) return;
    const exitCode = interruption ? 137 : ownExitCode;
    const terminated = startedAt && {
      exitCode,
      reason: exitCode === 0 ? "Completed" : interruption ? "Error" : ownReason,
      startedAt: stamp(startedAt),
      finishedAt: stamp(this.cluster.clock.now),
    };
    if (exitCode !== 0 && !interruption && pod.spec.restartPolicy === "OnFailure")
      return this.restart(sandbox, terminated);
    this.tearDown(sandbox, exitCode === 0);
    const phase = exitCode === 0 ? "Succeeded" : "Failed";
    this.report(sandbox, { phase, ...interruption }, terminated ? { terminated } : lastState);
  }

  /** The first restart comes at once, and each later one after a longer wait. */
  private restart(sandbox: Sandbox, terminated: Json): void {
    const { pod, restartCount } = sandbox;
    this.cluster.journal.note("containerEnd", { pod, hasSucceeded: false });
    this.report(sandbox, { phase: "Running" }, { terminated });
    Object.assign(sandbox, { fate: undefined, startedAt: undefined, lastState: { terminated } });
    if (restartCount) this.report(sandbox, { phase: "Running" }, { waiting: CRASH_LOOP });
    const wait = restartCount ? Math.min(RESTART_MS.second * 2 ** (restartCount - 1), RESTART_MS.longest) : START_MS;
    this.cluster.clock.after(wait, () => this.start(sandbox));
  }

  private vanish(sandbox: Sandbox): void {
    if (!this.tearDown(sandbox, false)) return;
    this.report(sandbox, { phase: "Failed", conditions: [NODE_LOST] });
    this.cluster.api.delete("garbage-collector", "pods", sandbox.pod.metadata.name);
  }

  /** False if the pod had ended already. */
  private tearDown({ pod, startedAt }: Sandbox, hasSucceeded: boolean): boolean {
    if (!this.sandboxes.delete(pod.metadata.uid)) return false;
    if (startedAt) this.cluster.journal.note("containerEnd", { pod, hasSucceeded });
    return true;
  }

  private report({ pod: { metadata, spec }, restartCount, lastState }: Sandbox, podStatus: Json, state?: Json): void {
    const containerStatuses = state && [{ name: spec.containers[0].name, state, restartCount, lastState }];
    const status = { ...podStatus, startTime: metadata.creationTimestamp, containerStatuses };
    this.cluster.api.patch("kubelet", "pods", metadata.name, { status }, { subresource: "status" });
  }
}

function jobOf(pod: Json): string | undefined {
  return environmentOf(pod).CRONWARD_NAME ?? pod.metadata.labels[APP_LABEL];
}

/** The variables as the container gets them, with the downward API resolved. */
function environmentOf({ metadata, spec }: Json): Record<string, string> {
  const environment = {};
  for (const { name, value, valueFrom } of spec.containers[0].env ?? []) {
    const [, map, key] = /^metadata\.(\w+)\['(.*)'\]$/.exec(valueFrom?.fieldRef.fieldPath) ?? [];
    environment[name] = value ?? metadata[map]?.[key] ?? "";
  }
  return environment;
}
