// What no job's status can tell: that the operator is down, and the pause of a place that has no managed jobs.
import { leaderOf } from "../client/leader.js";
import type { Annotated } from "../core/authors.js";
import { zoneOf } from "../core/calendar/zone.js";
import { INSTALLATION } from "../core/names.js";
import type { Pause } from "../core/resource/status.js";
import { describeReason, pausesOn } from "../core/toggle.js";
import { ONLY_METADATA, type Client } from "../kube/client.js";
import type { Lease } from "../kube/lease.js";
import { PATHS, type KubeObject, type ObjectList } from "../kube/resources.js";
import type { Source } from "./source.js";
import type { Surroundings } from "./views.js";

type Settings = KubeObject & { data?: Record<string, string> };

/** @param namespaces An empty list stands for all. */
export async function readSurroundings(source: Source, namespaces: string[], now: number): Promise<Surroundings> {
  const { client } = source;
  const blindSpots: string[] = [];
  const lacking = (what: string) => (error: unknown) =>
    void blindSpots.push(`This page cannot tell ${what}: ${source.explain(error)}`);
  const [operator, places = []] = await Promise.all([
    readOperator(source).catch(lacking("whether the operator runs")),
    readNamespaces(client, namespaces).catch(lacking("whether a namespace without jobs is paused")),
  ]);
  const areNamesVerified = operator?.settings?.data?.CRONWARD_NAMES_VERIFIED === "true";
  const pausesAt = (level: Pause["level"], place: Annotated): Pause[] =>
    // An end without an offset is read in each job's zone, and here there is no job.
    pausesOn(level, place, { zone: zoneOf({ timeZone: "UTC" }), now, areNamesVerified }).map(
      ({ until, reason, by }) => ({
        level,
        until,
        by,
        reason: describeReason(reason),
      }),
    );
  return {
    pauses: [
      ...(operator?.settings ? pausesAt("cluster", operator.settings.metadata) : []),
      ...places.flatMap(({ metadata }) =>
        pausesAt("namespace", metadata).map((pause) => ({ ...pause, namespace: metadata.name })),
      ),
    ],
    operatorDown: operator && !leaderOf(operator.lease, now) ? { since: operator.lease?.spec?.renewTime } : undefined,
    blindSpots,
  };
}

async function readOperator({ client, operatorNamespace }: Source): Promise<{ settings?: Settings; lease?: Lease }> {
  const namespace = await operatorNamespace();
  const [settings, lease] = await Promise.all([
    client.find<Settings>(PATHS.configMaps(namespace, INSTALLATION)),
    client.find<Lease>(PATHS.leases(namespace, INSTALLATION)),
  ]);
  return { settings, lease };
}

/** The right to get one namespace comes with any role in it, and the right to list them does not. */
async function readNamespaces(client: Client, names: string[]): Promise<KubeObject[]> {
  if (names.length > 0) {
    const found = await Promise.all(names.map((name) => client.find<KubeObject>(PATHS.namespaces(undefined, name))));
    return found.filter((namespace) => namespace !== undefined);
  }
  // With this version, the API server answers from its cache.
  const options = { ...ONLY_METADATA, query: { resourceVersion: "0" } };
  return (await client.get<ObjectList<KubeObject>>(PATHS.namespaces(), options)).items;
}
