import { expect, test } from "vitest";
import { howToReach } from "../../../../cli/cluster/dashboard.js";
import { ANNOTATIONS } from "../../../../core/names.js";
import { formatTime } from "../../../../core/time.js";
import { readSurroundings } from "../../../../dashboard/surroundings.js";
import { NOON, stored } from "../../../support/objects.js";

const namespace = (name, annotations) => ({ metadata: stored(name, NOON, { annotations }) });

/** @param objects By the kind in their path. One that is an Error is refused. */
function read(objects, namespaces = []) {
  const answer = async (path) => {
    const found = objects[/leases|configmaps/.exec(path)?.[0] ?? path.split("/").at(-1)];
    if (found instanceof Error) throw found;
    return found;
  };
  const source = { client: { find: answer, get: answer }, operatorNamespace: async () => "cronward", explain: String };
  return readSurroundings(source, namespaces, NOON);
}

const leaseOf = (secondsAgo) => ({ spec: { holderIdentity: "pod", renewTime: formatTime(NOON - secondsAgo * 1000) } });

test("a pause shows without any job, until its end", async () => {
  const items = [
    namespace("idle", { [ANNOTATIONS.disabled]: "moving" }),
    namespace("over", { [ANNOTATIONS.disabledUntil]: formatTime(NOON) }),
    namespace("plain"),
  ];
  const configmaps = namespace("cronward", { [ANNOTATIONS.disabled]: "true" });
  expect(await read({ leases: leaseOf(2), configmaps, namespaces: { items } })).toEqual({
    pauses: [
      { level: "cluster", reason: "no reason given" },
      { level: "namespace", namespace: "idle", reason: "moving" },
    ],
    blindSpots: [],
  });
});

test("the operator is down when its Lease is old, given up or missing", async () => {
  const downWith = async (leases) => (await read({ leases }, ["shop"])).operatorDown;
  expect(await downWith(leaseOf(29))).toBeUndefined();
  expect(await downWith(leaseOf(31))).toEqual({ since: formatTime(NOON - 31_000) });
  expect(await downWith({ spec: { ...leaseOf(1).spec, holderIdentity: "" } })).toBeDefined();
  expect(await downWith(undefined)).toEqual({});
});

test("a tenant who may not read the Lease is told so, and not that the operator is down", async () => {
  const shop = namespace("shop", { [ANNOTATIONS.disabled]: "stocktaking" });
  expect(await read({ leases: new Error("forbidden"), shop }, ["shop"])).toEqual({
    pauses: [expect.objectContaining({ reason: "stocktaking" })],
    blindSpots: ["This page cannot tell whether the operator runs: Error: forbidden"],
  });
});

test("a copied command reaches the cluster that the dashboard shows", () => {
  const flags = ["--context", "prod", "--kubeconfig", "/a"];
  expect(howToReach("prod", {}, "/a")).toEqual({ flags });
  expect(howToReach("prod", { kubeconfig: "/a" }, "/b:/c")).toEqual({ flags });
  expect(howToReach("prod", {}, "/b::c")).toEqual({ flags: flags.slice(0, 2), kubeconfigs: `/b:${process.cwd()}/c` });
  expect(howToReach("prod", {})).toEqual({ flags: flags.slice(0, 2) });
});
