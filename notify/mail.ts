import { createHash } from "node:crypto";
import { composeDigest } from "./digest.js";
import { renderHtml } from "./mail-html.js";
import { renderText } from "./mail-text.js";
import { composeMessage, summaryOf, type Excess, type Message, type Report } from "./message.js";

export interface Mail {
  subject: string;
  text: string;
  html: string;
  messageId: string;
}

export function composeMail(report: Report): Mail {
  return asMail(composeMessage(report), report.notification.id);
}

export function composeDigestMail(excess: Excess): Mail {
  const ids = excess.notifications.map(({ notification }) => notification.id);
  return asMail(composeDigest(excess), `digest ${ids.sort().join()}`);
}

function asMail(message: Message, id: string): Mail {
  return {
    // A mail client would decode what stands between =? and ?=, which could be anything.
    subject: `[cronward] ${summaryOf(message).replaceAll("=?", "= ?")}`,
    text: renderText(message),
    html: renderHtml(message),
    messageId: messageIdOf(id),
  };
}

/** The same on every attempt, so a mailbox can drop a repeat. Hashing makes any id fit the header's syntax. */
function messageIdOf(notificationId: string): string {
  return `<${createHash("sha256").update(notificationId).digest("hex").slice(0, 32)}@cronward.dev>`;
}
