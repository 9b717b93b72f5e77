// Objects as the API server would return them, for testing the pure rules.
import { specSchema } from "../../core/resource/spec.js";
import { formatTime } from "../../core/time.js";

export const NOON = Date.parse("2027-06-01T12:00:00Z");
export const RUNNER = { image: "registry.example.com/cronward-runner:1" };

export function stored(name: string, created = NOON, extra = {}) {
  return {
    name,
    namespace: "shop",
    uid: `uid-${name}`,
    resourceVersion: "1",
    generation: 1,
    creationTimestamp: formatTime(created),
    ...extra,
  };
}

export function scheduledJob(spec = {}, name = "report") {
  return { metadata: stored(name), spec: specSchema.parse({ schedule: "everyMinute", command: ["true"], ...spec }) };
}

/** What the operator sees of a job that is alone in its namespace. */
export function observationOf(job, children = {}) {
  return {
    scheduledJob: job,
    jobs: [],
    pods: [],
    leases: [],
    toggles: {},
    lockOf: () => ({ peers: [], jobs: [], pods: [] }),
    neighbours: { named: () => undefined, after: () => [] },
    findCalendar: () => undefined,
    watchingSince: NOON,
    lookedUp: { jobs: new Set(), podsOf: new Set(), vanishedPods: new Set(), strays: new Set() },
    receipts: new Map(),
    refusals: [],
    installation: { runner: RUNNER, channels: {} },
    ...children,
  };
}
