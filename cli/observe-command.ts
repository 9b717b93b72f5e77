// The command that `audit`, `list` and `doctor` suggest for CronJobs that nobody watches.
import type { ClusterOptions, SelectorOptions } from "./options.js";
import { asShellWord, flagWords } from "./shell.js";

type Options = ClusterOptions & SelectorOptions;

/** Prints jobs for the CronJobs that these options and names choose. */
export function observeCommand(options: Options, names: string[] = []): string {
  const { allNamespaces, namespace, selector } = options;
  return [
    "cronward import --observe",
    ...names.map(asShellWord),
    ...(allNamespaces ? ["-A"] : flagWords({ "-n": namespace })),
    ...flagWords({ "-l": selector }),
    ...loginFlags(options),
  ].join(" ");
}

/** Also applies them. */
export function observeAndApplyCommand(options: Options): string {
  return [observeCommand(options), "| kubectl", ...loginFlags(options), "apply -f -"].join(" ");
}

/** A suggested command must reach the same cluster as this one did, and as the same user. */
function loginFlags({ kubeconfig, context, as, asGroup, asUid }: ClusterOptions): string[] {
  return flagWords({
    "--kubeconfig": kubeconfig,
    "--context": context,
    "--as": as,
    "--as-group": asGroup,
    "--as-uid": asUid,
  });
}
