// What a mail server's reply means, and how it may be shown.
import type { NodemailerError } from "nodemailer";
import { plainLine } from "../core/plain-text.js";
import type { Credentials } from "./smtp-login.js";

const MAX_DESCRIPTION_LENGTH = 400;
const MAIL_COMMANDS = ["MAIL FROM", "RCPT TO", "DATA"];

// Servers wait until RCPT or the end of DATA to turn down a login, a sender, a client or relaying, or to apply a quota.
// So a 5xx is final only where it is known to be about the recipient or the message. The numbers are RFC 3463's.

/** Postfix words a fault of the sender as it does one of a recipient. */
const SURELY_ABOUT_US = /^530|sender address/i;

const PERHAPS_ABOUT_US = [
  /\b(sender|from address|client|helo|ehlo|ip|account|relay(ing)?|authenticat\w+|outbound)\b/i,
  /\b(sending|send limit|abuse|reputation|blocked using)\b/i,
  // SPF, DKIM and DMARC, and Microsoft's bans.
  /^5\d\d[ -]5\.7\.(2\d|\d{3})\b/,
];

/** A sure sign outweighs a word that may be about us, and a likely one does not. */
const ABOUT_THE_RECIPIENT = {
  // The last is Microsoft's for an address that it does not know.
  sure: [/^5\d\d[ -]5\.(1\.1|1\.10|2\.1)\b/, /user unknown/i, /^550[ -]5\.4\.1 Recipient address rejected/i],
  likely: [
    /^5\d\d[ -]5\.(1\.[2346]|2\.[23])\b/,
    /\b(no such|unknown|invalid|unrouteable) (local )?(user|mailbox|recipient|address|rcpt)/i,
    /\b(user|mailbox|recipient|address) (is )?(unknown|not found|unavailable|disabled|full|does not exist)/i,
  ],
};

const ABOUT_THE_MESSAGE = {
  sure: [/^5\d\d[ -]5\.(2\.3|3\.4)\b/, /message (is )?too (large|big|long)|message size/i],
  likely: [/^5\d\d[ -]5\.6\.\d/, /\b(spam|virus|malware|content)\b/i],
};

/** Whether the server refused a recipient or the message for good. What an administrator can mend is not that. */
export function isRefusal({ command, responseCode = 0, response = "" }: NodemailerError): boolean {
  if (responseCode < 500 || isOutage({ command })) return false;
  // An address or a link may hold any word.
  const words = response.replace(/\S*(@|:\/\/)\S*/g, "");
  const shows = (signs: RegExp[]): boolean => signs.some((sign) => sign.test(words));
  const { sure, likely } = command === "DATA" ? ABOUT_THE_MESSAGE : ABOUT_THE_RECIPIENT;
  return !SURELY_ABOUT_US.test(words) && (shows(sure) || (shows(likely) && !shows(PERHAPS_ABOUT_US)));
}

/** Trying again helps only once somebody has changed something. */
export function needsMending(error: NodemailerError): boolean {
  return (error.responseCode ?? 0) >= 500 && !isOutage(error) && !isRefusal(error);
}

/** It failed before the server was told of any recipient or message. */
export function isOutage({ command }: Pick<NodemailerError, "command">): boolean {
  return command !== "RCPT TO" && command !== "DATA";
}

export function describeErrors(errors: NodemailerError[], credentials: Credentials | undefined): string {
  const describe = (error: NodemailerError): string =>
    `${error.recipient ? `${error.recipient}: ` : ""}${describeError(error, credentials)}`;
  return errors.map(describe).join("; ").slice(0, MAX_DESCRIPTION_LENGTH);
}

/** One short line that is safe to show to whoever can read the job. */
export function describeError(error: NodemailerError, credentials: Credentials | undefined): string {
  const { message, response, command = "" } = error;
  if (!response || !credentials) return describeReply(message, undefined);
  if (MAIL_COMMANDS.includes(command)) return describeReply(message, credentials);
  // A reply during the login may quote it in any encoding, so only its status codes are kept.
  const codes = /^\d{3}(?:[ -]\d\.\d{1,3}\.\d{1,3})?/.exec(response)?.[0] ?? "an invalid reply";
  return describeReply(message.replaceAll(response, codes), undefined);
}

export function describeReply(text: string, credentials: Credentials | undefined): string {
  return plainLine(credentials ? redact(text, credentials) : text).slice(0, MAX_DESCRIPTION_LENGTH);
}

/** Removes the credentials in each form in which the server was sent them. */
function redact(text: string, { username, password = "", accessToken = "" }: Credentials): string {
  const logins = [`\0${username}\0${password}`, `user=${username}\x01auth=Bearer ${accessToken}\x01\x01`];
  const encoded = [...logins, password, username].map((secret) =>
    Buffer.from(secret).toString("base64").replace(/=+$/, ""),
  );
  return [...encoded, accessToken, password, username]
    .filter(Boolean)
    .reduce((redacted, secret) => redacted.replaceAll(secret, "***"), text);
}
