// What `cronward doctor` says of the installation.
import type { V1CustomResourceDefinition, V1Deployment } from "@kubernetes/client-node";
import { leaderOf } from "../../client/leader.js";
import { CALENDAR_PLURAL, GROUP, INSTALLATION, PLURAL } from "../../core/names.js";
import { specSchema } from "../../core/resource/spec.js";
import type { Lease } from "../../kube/lease.js";
import { pathsOf } from "../../kube/resources.js";
import manifest from "../../package.json" with { type: "json" };
import type { Cluster } from "./cluster.js";
import { ok, problem, warning, type Finding } from "./finding.js";
import type { Settings } from "./installation.js";

export async function checkCrds({ client }: Cluster): Promise<Finding[]> {
  const pathOf = (plural: string): string =>
    pathsOf("apiextensions.k8s.io/v1", "customresourcedefinitions")(undefined, `${plural}.${GROUP}`);
  const crd = await client.get<V1CustomResourceDefinition>(pathOf(PLURAL));
  const served = crd.spec.versions[0]?.schema?.openAPIV3Schema?.properties?.spec?.properties ?? {};
  const missing = Object.keys(specSchema.shape).filter((field) => !(field in served));
  const problems = missing.length > 0 ? [problem(`The CRD lacks ${missing.join(", ")}. Upgrade the chart.`)] : [];
  if (!(await client.find(pathOf(CALENDAR_PLURAL)))) {
    problems.push(problem(`The CRD ${CALENDAR_PLURAL}.${GROUP} is missing. Upgrade the chart.`));
  }
  return problems.length > 0 ? problems : [ok("The CRD is current.")];
}

export async function checkOperator(
  { client }: Cluster,
  { metadata: { namespace }, data }: Settings,
): Promise<Finding> {
  const { status } = await client.get<V1Deployment>(pathsOf("apps/v1", "deployments")(namespace, INSTALLATION));
  const version = data?.CRONWARD_VERSION;
  if (!status?.readyReplicas)
    return problem(`No replica is ready. See: kubectl -n ${namespace} describe deployment ${INSTALLATION}`);
  if (version !== manifest.version)
    return warning(`It is version ${version}, and this command ${manifest.version}. Upgrade the older.`);
  return ok(`Version ${version} in the namespace ${namespace}, ${status.readyReplicas} ready.`);
}

export function checkLeader({ metadata: { namespace } }: Settings, lease: Lease | undefined): Finding {
  const leader = leaderOf(lease, Date.now());
  return leader
    ? ok(`${leader} leads.`)
    : problem(`No replica leads. See: kubectl -n ${namespace} logs deployment/${INSTALLATION}`);
}

/** Each is a release of the IANA's data, such as 2026a. Those sort as text. */
export function checkZoneData(ofImages: string | undefined, own = ""): Finding {
  if (!ofImages) return warning("Not checked: the operator has not said which time zone data it has.");
  return ofImages < own
    ? warning(
        `The images' time zone data (${ofImages}) is older than this command's (${own}), so where a zone's rules have changed, ` +
          "a job may run at the wrong time. Build them on a newer base, with: npm run images -- REGISTRY --base IMAGE",
      )
    : ok(`The images have the time zone data ${ofImages}.`);
}

export function checkSmtp({ data }: Settings): Finding {
  return data?.SMTP_HOST
    ? ok(`Mail goes through ${data.SMTP_HOST}:${data.SMTP_PORT}. To try it: cronward test-alert NAME`)
    : warning("No mail is sent. Set smtp.host and smtp.from in the chart's values.");
}
