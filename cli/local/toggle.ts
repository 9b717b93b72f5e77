import { existsSync } from "node:fs";
import type { LocalOptions } from "../../local/options.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import { describeDisabled, Toggle } from "../../local/store/toggle.js";
import { tell } from "../output.js";
import { idOf } from "./jobs.js";

export async function toggle(
  position: "enable" | "disable",
  name: string | undefined,
  { reason = "", ...options }: LocalOptions & { reason?: string },
): Promise<void> {
  const directory = new StateDirectory(options.stateDir);
  const files = new Toggle(directory);
  const id = name === undefined ? undefined : await idOf(name, directory.read(), options);
  await (position === "disable" ? files.disable(reason, id) : files.enable(id));

  if (!existsSync(directory.stateFile)) tell(`No scheduler has used ${directory.path} yet. Is --state-dir right?`);
  const disabled = files.disabled(id);
  if (disabled) return tell(describeDisabled(disabled, name));
  tell(`Scheduling is enabled${name ? ` for ${name}` : ""}.`);
  // Either level disables by itself.
  if (name && files.disabled()) tell("It is still disabled for all jobs.");
  const others = name ? [] : [...files.disabledJobs().keys()];
  if (others.length > 0) tell(`It is still disabled for: ${others.join(", ")}.`);
}
