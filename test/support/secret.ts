import { secretIn } from "../../notify/secret.js";
import { folderWith } from "./cli.js";

/** A Secret with these keys, as a pod would have it mounted. */
export const secretWith = async (keys: Record<string, string>) => secretIn(await folderWith(keys));
