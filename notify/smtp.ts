import { createTransport, type Address, type Mail, type NodemailerError, type SMTPSentMessageInfo } from "nodemailer";
import MailComposer from "nodemailer/lib/mail-composer";
import type { Delivery, MailSender } from "./delivery.js";
import { composeDigestMail, composeMail, type Mail as Content } from "./mail.js";
import type { Excess, Report } from "./message.js";
import { describeErrors, isOutage, isRefusal } from "./smtp-errors.js";

export const TLS_MODES = ["starttls", "tls", "none"] as const;

export interface SmtpSettings {
  host: string;
  port: number;
  /** `starttls` never falls back to plain text. Certificates are always verified. */
  tls: (typeof TLS_MODES)[number];
  from: string;
  username?: string;
  password?: string;
  /** The certificate authority to trust instead of the public ones, as PEM. */
  ca?: string;
  /** How long the server may take until it has been sent the message. */
  timeoutMs?: number;
}

const DEFAULT_TIMEOUT_MS = 30_000;
/** As RFC 5321 asks. Giving up on a server that has the message and is scanning it would deliver it again and again. */
const LAST_REPLY_TIMEOUT_MS = 600_000;

/** The server's answers. An error without a `recipient` is about all of them. */
interface Answers {
  accepted: string[];
  errors: NodemailerError[];
}

/** Sends reports by mail. */
export class Mailer implements MailSender {
  readonly #settings: SmtpSettings;

  readonly #attempts = new Set<AbortController>();

  constructor(settings: SmtpSettings) {
    this.#settings = settings;
  }

  /** Sends one mail to all of the notification's recipients. It never rejects. */
  send(report: Report): Promise<Delivery> {
    return this.#deliver(() => composeMail(report), report.notification.to);
  }

  sendDigest(excess: Excess): Promise<Delivery> {
    return this.#deliver(() => composeDigestMail(excess), excess.to);
  }

  async #deliver(compose: () => Content, to: string[]): Promise<Delivery> {
    const { accepted, errors } = await this.#attempt(compose, to);
    const refusals = errors.filter(isRefusal);
    const delivery: Delivery = { delivered: [], refused: [] };
    for (const recipient of to) {
      const address = envelopeAddress(recipient);
      if (address && accepted.includes(address)) {
        delivery.delivered.push(recipient);
      } else if (!address || refusals.some((refusal) => (refusal.recipient ?? address) === address)) {
        delivery.refused.push(recipient);
      }
    }
    if (errors.length === 0) return delivery;
    return {
      ...delivery,
      error: describeErrors(errors, this.#settings),
      ...(errors.some(isOutage) && { outage: true }),
    };
  }

  /** Cuts off the sends that are under way. Their recipients stay owed. */
  close(): void {
    for (const attempt of this.#attempts) attempt.abort(new Error("Sending was cut off by a shutdown"));
  }

  async #attempt(compose: () => Content, to: string[]): Promise<Answers> {
    const { from, timeoutMs = DEFAULT_TIMEOUT_MS } = this.#settings;
    const attempt = new AbortController();
    // nodemailer's own timeouts measure silence, so a server that trickles would outlast them.
    const giveUpAfter = (milliseconds: number): NodeJS.Timeout =>
      setTimeout(() => {
        attempt.abort(new Error(`The SMTP server did not take the mail within ${milliseconds / 1000} s`));
      }, milliseconds);
    let deadline = giveUpAfter(timeoutMs);
    const transport = transportFor(this.#settings, () => {
      if (!this.#attempts.has(attempt)) return;
      clearTimeout(deadline);
      deadline = giveUpAfter(LAST_REPLY_TIMEOUT_MS);
    });
    this.#attempts.add(attempt);
    try {
      const { accepted, rejectedErrors = [] } = await transport.sendMail({
        ...compose(),
        from,
        to: to.map(singleAddress),
        headers: { "Auto-Submitted": "auto-generated" },
        signal: attempt.signal,
      });
      return { accepted, errors: rejectedErrors };
    } catch (thrown) {
      const error = (attempt.signal.aborted ? attempt.signal.reason : thrown) as NodemailerError;
      return { accepted: [], errors: error.rejectedErrors ?? [error] };
    } finally {
      clearTimeout(deadline);
      this.#attempts.delete(attempt);
    }
  }
}

/** Not pooled: nodemailer's pool sends a message again by itself when a connection closes. */
function transportFor(
  { host, port, tls, username, password, ca }: SmtpSettings,
  onMessageSent: () => void,
): Mail<SMTPSentMessageInfo> {
  return createTransport({
    host,
    port,
    secure: tls === "tls",
    requireTLS: tls === "starttls",
    ignoreTLS: tls === "none",
    tls: { ca, rejectUnauthorized: true },
    auth: username ? { user: username, pass: password } : undefined,
  }).use("stream", ({ message }, done) => {
    message?.processFunc((stream) => stream.once("end", onMessageSent));
    done();
  });
}

/** Given as a string, a recipient would be parsed as a list of addresses. */
function singleAddress(address: string): Address {
  return { name: "", address };
}

/** nodemailer reports on an address as it sent it: for one, with the domain in lower case. */
function envelopeAddress(recipient: string): string | undefined {
  return new MailComposer({ to: singleAddress(recipient) }).compile().getEnvelope().to[0];
}
