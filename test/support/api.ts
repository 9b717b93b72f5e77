// The test cluster's API, for code that runs inside `npm run cluster -- exec`.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { Client } from "../../kube/client.js";
import { Connection } from "../../kube/connection.js";
import { PATHS, pathsOf } from "../../kube/resources.js";
import { run } from "./cli.js";

export const kubeConfig = new KubeConfig();
kubeConfig.loadFromFile(process.env.KUBECONFIG);

export const api = new Client(new Connection(kubeConfig), "tests");
export const paths = { ...PATHS, scheduledJobs: pathsOf("cronward.dev/v1", "scheduledjobs") };

export async function succeed(command, options?) {
  const { code, stdout, stderr } = await run(command, options);
  if (code !== 0) throw new Error(`${command.join(" ")} ended with ${code}: ${stderr}`);
  return stdout;
}

export const kubectl = (...args) => succeed(["kubectl", ...args]);

/** Resolves to the probe's first truthy result. */
export async function until<T>(what: string, probe: () => Promise<T> | T, seconds = 240): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(1000)) {
    const result = await probe();
    if (result) return result;
  }
  throw new Error(`Waited ${seconds} s for ${what}`);
}

export const sleepUntil = (time: number) => sleep(Math.max(0, time - Date.now()));
export const nextMinute = (time = Date.now()) => (Math.floor(time / 60_000) + 1) * 60_000;

/** A schedule that fires at these times and then not for an hour, which spares the node needless pods. */
export const at = (...times: number[]) => `${times.map((time) => new Date(time).getUTCMinutes()).join()} * * * *`;

/** The next tick that is far enough away to get ready for. */
export const comingTick = (seconds = 15) => nextMinute(Date.now() + seconds * 1000);

/** What the API server saw the operator write since a time, its own Lease aside. */
export function operatorWrites(since: number) {
  return readFileSync(process.env.AUDIT_LOG, "utf8")
    .split("\n")
    .slice(0, -1)
    .filter((line) => Date.parse(/"requestReceivedTimestamp":"(.*?)"/.exec(line)[1]) >= since)
    .map((line) => JSON.parse(line))
    .filter(({ objectRef }) => !(objectRef.resource === "leases" && objectRef.namespace === "cronward"))
    .map(({ verb, objectRef, stageTimestamp, user }) => ({
      verb,
      ...objectRef,
      time: Date.parse(stageTimestamp),
      pod: user.extra?.["authentication.kubernetes.io/pod-name"]?.[0],
    }));
}
