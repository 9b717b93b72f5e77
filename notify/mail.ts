import { createHash } from "node:crypto";
import { renderHtml } from "./mail-html.js";
import { renderText } from "./mail-text.js";
import { composeMessage, type Report } from "./message.js";

export interface Mail {
  subject: string;
  text: string;
  html: string;
  messageId: string;
}

export function composeMail(report: Report): Mail {
  const message = composeMessage(report);
  return {
    subject: `[cronward] ${message.title}`,
    text: renderText(message),
    html: renderHtml(message),
    messageId: messageIdOf(report.notification.id),
  };
}

/** The same on every attempt, so a mailbox can drop a repeat. Hashing makes any id fit the header's syntax. */
function messageIdOf(notificationId: string): string {
  return `<${createHash("sha256").update(notificationId).digest("hex").slice(0, 32)}@cronward.dev>`;
}
