import { userInfo } from "node:os";
import { plainLine } from "../../core/plain-text.js";
import { truncate } from "../../core/text.js";

/** It has to fit in a file's name. */
const NAME_LENGTH = 30;

/** The operating system's user. The commands are often run through sudo, as the scheduler's. */
export function currentUser(): string {
  const names = new Set([process.env.SUDO_USER || ownName(), ownName()]);
  return [...names].map((name) => truncate(plainLine(name), NAME_LENGTH)).join(" as ");
}

function ownName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no entry in /etc/passwd.
    return `uid ${process.getuid?.()}`;
  }
}
