// The labels and annotations by which Argo CD, Flux, Helm and kubectl know an object as theirs.
type Entries = Record<string, string>;

const MARKS = [
  // Argo CD before 3.0 goes by the first.
  /^app\.kubernetes\.io\/instance=/,
  /^argocd\.argoproj\.io\/(instance|tracking-id|installation-id)=/,
  /^(kustomize|helm)\.toolkit\.fluxcd\.io\/(name|namespace|checksum)=/,
  // Set to release the CronJob, these would have Flux ignore the ScheduledJob.
  /^kustomize\.toolkit\.fluxcd\.io\/(reconcile|ssa)=/,
  /^applyset\.kubernetes\.io\/part-of=/,
  /^meta\.helm\.sh\//,
  /^helm\.sh\/chart=/,
  /^(app\.kubernetes\.io\/managed-by|heritage)=(helm|tiller|argo-?cd|flux(cd)?)$/i,
];

export function withoutOwnershipMarks({ labels = {}, annotations = {} }: { labels?: Entries; annotations?: Entries }): {
  labels: Entries;
  annotations: Entries;
  dropped: string[];
} {
  const isMark = ([key, value]: [string, string]): boolean => MARKS.some((mark) => mark.test(`${key}=${value}`));
  const unmarked = (entries: Entries): Entries =>
    Object.fromEntries(Object.entries(entries).filter((entry) => !isMark(entry)));
  const dropped = [...Object.entries(labels), ...Object.entries(annotations)].filter(isMark).map(([key]) => key);
  return { labels: unmarked(labels), annotations: unmarked(annotations), dropped };
}
