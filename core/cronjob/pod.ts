import { InputError } from "../errors.js";
import type { Container, EnvVar, PodSpec, PodTemplate } from "../kubernetes.js";
import { ANNOTATIONS, LABELS } from "../names.js";
import type { Spec } from "../resource/spec.js";
import { BUNDLE_DIRECTORY, BUNDLE_KEY, HTTP_JOB, RUN_ENVIRONMENT } from "../runner-contract.js";
import { scriptCommand } from "../script.js";
import { labelsOf } from "./labels.js";

/** The image that runs jobs which name none. */
export interface RunnerImage {
  image: string;
  pullPolicy?: string;
  pullSecrets?: string[];
  /** For a job that sets none. */
  resources?: Container["resources"];
}

/** Enough for a quota to admit the pod. There are no limits, since we cannot know what a job needs. */
export const RUNNER_RESOURCES = { requests: { cpu: "10m", memory: "64Mi" } };

/** What a pod is made from, beside its job's spec. */
export interface PodSetting {
  runner: RunnerImage;
  /** Those of the service account that it runs as. */
  accountPullSecrets?: string[];
}

export function serviceAccountOf(spec: Spec): string {
  const base = spec.podTemplate?.spec;
  const name = (spec.serviceAccountName ?? base?.serviceAccountName) || base?.serviceAccount;
  // Nothing has checked the template yet, so it may hold anything.
  return name && typeof name === "string" ? name : "default";
}

export const MAIN_CONTAINER = "job";

const SCRIPT_FILE = "script";
export const BUNDLE_VOLUME = "cronward-bundle";

type Volume = NonNullable<PodSpec["volumes"]>[number];

/** What brings the job's code into the pod: a bundle or a script, never both. */
function codeVolume({ bundle, script }: Spec): Volume | undefined {
  if (bundle) return { name: BUNDLE_VOLUME, configMap: { name: bundle } };
  if (script === undefined) return undefined;
  // Kubernetes expands nothing in an annotation, and a run keeps its pod's copy when the job is edited.
  const fieldRef = { fieldPath: `metadata.annotations['${ANNOTATIONS.script}']` };
  return { name: "cronward-script", downwardAPI: { items: [{ path: SCRIPT_FILE, fieldRef, mode: 0o555 }] } };
}

export function bundleOf(pod: PodSpec | undefined): string | undefined {
  return pod?.volumes?.find(({ name }) => name === BUNDLE_VOLUME)?.configMap?.name;
}

export function mainContainer<T extends { name: string }>(containers: T[] = []): T | undefined {
  return containers.find(({ name }) => name === MAIN_CONTAINER) ?? containers[0];
}

export function hasSidecars(containers: { name?: string }[] = []): boolean {
  return containers.length > 1 && containers.some(({ name }) => name === MAIN_CONTAINER);
}

/** Lays the spec's fields over its `podTemplate`. */
export function renderPod(name: string, spec: Spec, { runner, accountPullSecrets }: PodSetting): PodTemplate {
  const { metadata, spec: base } = spec.podTemplate ?? {};
  const containers = base?.containers?.length ? base.containers : [{ name: MAIN_CONTAINER }];
  const main = mainContainer(containers);
  const ownImage = spec.image ?? main?.image;
  const usesRunJob = spec.job !== undefined || ownImage === undefined;
  const code = codeVolume(spec);
  const codeMount = code && { name: code.name, mountPath: BUNDLE_DIRECTORY, readOnly: true };

  const renderMain = (container: Container): Container => ({
    ...container,
    name: container.name ?? MAIN_CONTAINER,
    image: ownImage ?? runner.image,
    imagePullPolicy: container.imagePullPolicy ?? (ownImage ? undefined : runner.pullPolicy),
    ...entryPoint(spec, container, ownImage),
    env: environment(name, spec, container),
    envFrom: spec.envFrom ? [...(container.envFrom ?? []), ...spec.envFrom] : container.envFrom,
    resources: spec.resources ?? container.resources ?? (ownImage || base?.resources ? undefined : runner.resources),
    volumeMounts: codeMount ? [...(container.volumeMounts ?? []), codeMount] : container.volumeMounts,
    securityContext: usesRunJob ? restricted(container, base) : container.securityContext,
  });

  const pod: PodSpec = {
    ...base,
    containers: containers.map((container) => (container === main ? renderMain(container) : container)),
    serviceAccountName: spec.serviceAccountName ?? base?.serviceAccountName,
    // A restart in place would lose the log, and so would a deadline on the Job.
    restartPolicy: "Never",
    activeDeadlineSeconds: spec.timeoutSeconds ?? base?.activeDeadlineSeconds,
  };
  if (code) pod.volumes = [...(base?.volumes ?? []), code];
  if (usesRunJob && !pod.serviceAccountName) pod.automountServiceAccountToken ??= false;
  pod.imagePullSecrets = pullSecrets(base?.imagePullSecrets, ownImage ? [] : runner.pullSecrets, accountPullSecrets);
  const podMetadata = { ...metadata, labels: { ...metadata?.labels, ...labelsOf(name, spec) } };
  if (spec.script !== undefined)
    podMetadata.annotations = { ...metadata?.annotations, [ANNOTATIONS.script]: spec.script };
  return { metadata: podMetadata, spec: pod };
}

/** Kubernetes gives a pod its service account's only if it lists none. So a pod that lists any lists those too. */
function pullSecrets(
  own: PodSpec["imagePullSecrets"],
  ofRunner: string[] = [],
  ofAccount: string[] = [],
): PodSpec["imagePullSecrets"] {
  const listed = own ?? [];
  // What is no list is left for the API server to refuse.
  if (!Array.isArray(listed) || listed.length + ofRunner.length === 0) return own;
  const names = new Set(listed.map((secret) => secret?.name));
  const further = [...new Set([...ofRunner, ...ofAccount])].filter((name) => !names.has(name));
  return [...listed, ...further.map((name) => ({ name }))];
}

function entryPoint(spec: Spec, container: Container, ownImage?: string): Pick<Container, "command" | "args"> {
  if (spec.job !== undefined) {
    if (spec.job !== HTTP_JOB && !ownImage && !spec.bundle) {
      throw new InputError(
        `job: only "${HTTP_JOB}" is built in. For "${spec.job}", set the bundle or the image that holds its code.`,
      );
    }
    return { command: ["run-job", spec.job], args: undefined };
  }
  const command =
    spec.script === undefined
      ? (spec.command ?? container.command)
      : scriptCommand(spec.script, `${BUNDLE_DIRECTORY}/${SCRIPT_FILE}`).map(escaped);
  const args = spec.args ?? container.args;
  if (ownImage) return { command, args };
  if (!command)
    throw new InputError(
      `podTemplate: container "${container.name}" has nothing to run. Set command, script or image.`,
    );
  return { command: ["run-job", "--", ...command], args };
}

/** The kubelet expands $(NAME) and $$. Escaping less, as `unexpanded` does, would rewrite the CronJobs that exist. */
function escaped(text: string): string {
  return text.replaceAll("$", "$$$$");
}

export function literal(name: string, value: string): EnvVar {
  return { name, value: escaped(value) };
}

/** Ours come first, so that the user's can refer to them as $(NAME). */
function environment(name: string, spec: Spec, container: Container): EnvVar[] {
  const ours: EnvVar[] = [
    { name: RUN_ENVIRONMENT.name, value: name },
    { name: RUN_ENVIRONMENT.runId, valueFrom: { fieldRef: { fieldPath: `metadata.labels['${LABELS.jobName}']` } } },
    {
      name: RUN_ENVIRONMENT.scheduledTime,
      valueFrom: { fieldRef: { fieldPath: `metadata.annotations['${ANNOTATIONS.scheduledTime}']` } },
    },
  ];
  if (spec.tenant) ours.push(literal(RUN_ENVIRONMENT.tenant, spec.tenant));

  if (spec.bundle) ours.push({ name: RUN_ENVIRONMENT.jobsFile, value: `${BUNDLE_DIRECTORY}/${BUNDLE_KEY}` });
  if (spec.payload !== undefined) ours.push(literal(RUN_ENVIRONMENT.payload, JSON.stringify(spec.payload)));
  return overlay(overlay(ours, container.env ?? []), spec.env ?? []);
}

/** A variable that is set again keeps its place, since later ones may refer to it. */
function overlay(base: EnvVar[], top: EnvVar[]): EnvVar[] {
  const inBase = new Set(base.map(({ name }) => name));
  const onTop = new Map(top.map((variable) => [variable.name, variable]));
  return [
    ...base.map((variable) => onTop.get(variable.name) ?? variable),
    ...top.filter(({ name }) => !inBase.has(name)),
  ];
}

/** What the `restricted` pod security level asks for, under whatever the user chose. */
function restricted({ securityContext: chosen }: Container, pod?: PodSpec): Container["securityContext"] {
  const { runAsUser, runAsNonRoot, seccompProfile } = { ...pod?.securityContext, ...chosen };
  if (runAsUser === 0 || chosen?.privileged) return chosen;
  return {
    runAsNonRoot: runAsNonRoot ?? true,
    seccompProfile: seccompProfile ?? { type: "RuntimeDefault" },
    allowPrivilegeEscalation: false,
    capabilities: { drop: ["ALL"] },
    ...chosen,
  };
}
