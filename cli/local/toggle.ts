import { tell } from "../output.js";
import { describeDisabled, StateDirectory } from "../../local/state-directory.js";

export async function toggle(
  position: "enable" | "disable",
  { stateDir, reason = "" }: { stateDir: string; reason?: string },
): Promise<void> {
  const directory = new StateDirectory(stateDir);
  await (position === "disable" ? directory.disable(reason) : directory.enable());
  const disabled = directory.disabled();
  tell(disabled ? describeDisabled(disabled) : "Scheduling is enabled.");
}
