import type { NodemailerError } from "nodemailer";
import { plainLine } from "./plain-text.js";

export interface Credentials {
  username?: string;
  password?: string;
}

const MAX_DESCRIPTION_LENGTH = 400;
const MAIL_COMMANDS = ["MAIL FROM", "RCPT TO", "DATA"];

/** Servers wait until RCPT to ask for a login or TLS, to turn down the sender or relaying, or to apply a quota. */
const ABOUT_OUR_SETTINGS = /^530|^5\d\d[ -]5\.(1\.[78]|4\.5)\b|sender address rejected|\brelay(ing)?\b/i;

/** Postfix says "User unknown in relay recipient table". */
const NO_SUCH_USER = /^5\d\d[ -]5\.1\.1\b|user unknown/i;

/** Whether the server refused a recipient or the message for good. What an administrator can mend is not that. */
export function isRefusal({ command, responseCode = 0, response = "" }: NodemailerError): boolean {
  const words = response.replace(/\S*@\S*/g, "");
  const isOurFault = ABOUT_OUR_SETTINGS.test(words) && !NO_SUCH_USER.test(words);
  return (command === "RCPT TO" || command === "DATA") && responseCode >= 500 && !isOurFault;
}

/** One short line that is safe to show to whoever can read the job. */
export function describeErrors(errors: NodemailerError[], credentials: Credentials): string {
  const description = errors.map((error) => describeError(error, credentials)).join("; ");
  return plainLine(description).slice(0, MAX_DESCRIPTION_LENGTH);
}

function describeError(error: NodemailerError, credentials: Credentials): string {
  const { message, response, command = "", recipient } = error;
  if (!response) return message;
  if (credentials.username && !MAIL_COMMANDS.includes(command)) {
    // A reply during the login may quote it in any encoding, so only its status codes are kept.
    const codes = /^\d{3}(?:[ -]\d\.\d{1,3}\.\d{1,3})?/.exec(response)?.[0] ?? "an invalid reply";
    return message.replaceAll(response, codes);
  }
  return `${recipient ? `${recipient}: ` : ""}${redact(message, credentials)}`;
}

/** Removes the credentials in each form in which the server was sent them. */
function redact(text: string, { username = "", password = "" }: Credentials): string {
  if (!username) return text;
  const encoded = [`\0${username}\0${password}`, password, username].map((secret) =>
    Buffer.from(secret).toString("base64").replace(/=+$/, ""),
  );
  return [...encoded, password, username]
    .filter(Boolean)
    .reduce((redacted, secret) => redacted.replaceAll(secret, "***"), text);
}

/** It failed before the server was told of any recipient or message. */
export function isOutage({ command }: NodemailerError): boolean {
  return command !== "RCPT TO" && command !== "DATA";
}
