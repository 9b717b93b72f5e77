/** A job's page in the shared dashboard, or that of its run with this Job. Kubernetes' names need no escaping. */
export function pageUrl(dashboardUrl: string, namespace: string, name: string, jobName?: string): string {
  return `${dashboardUrl}/?job=${namespace}/${name}${jobName ? `&run=${jobName}` : ""}`;
}
