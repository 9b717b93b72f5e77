import { hostname } from "node:os";
import { createTransport, type Address, type Mail, type NodemailerError, type SMTPSentMessageInfo } from "nodemailer";
import MailComposer from "nodemailer/lib/mail-composer";
import { messageOf } from "../core/errors.js";
import type { Delivery, MailSender } from "./delivery.js";
import { composeDigestMail, composeMail, type Mail as Content } from "./mail.js";
import type { Excess, Report } from "./message.js";
import { describeError, describeErrors, describeReply, isOutage, isRefusal, needsMending } from "./smtp-errors.js";
import { greetingName } from "./smtp-greeting.js";
import type { Credentials, SmtpLogin } from "./smtp-login.js";

export const TLS_MODES = ["starttls", "tls", "none"] as const;

export interface SmtpSettings {
  host: string;
  port: number;
  /** `starttls` never falls back to plain text. Certificates are always verified. */
  tls: (typeof TLS_MODES)[number];
  from: string;
  /** The name to greet the server with, where our own choice does not suit it. */
  clientName?: string;
  login?: SmtpLogin;
  /** The certificate authority to trust instead of the public ones, as PEM. */
  ca?: string;
  /** How long the server may take until it has been sent the message. */
  timeoutMs?: number;
}

const DEFAULT_TIMEOUT_MS = 30_000;
/** As RFC 5321 asks. Giving up on a server that has the message and is scanning it would deliver it again and again. */
const LAST_REPLY_TIMEOUT_MS = 600_000;
const CUT_OFF = "Sending was cut off by a shutdown";

/** The server's answers. An error without a `recipient` is about all of them. */
interface Answers {
  accepted: string[];
  /** What it said once it had taken the message. */
  reply?: string;
  errors: NodemailerError[];
}

/** Sends reports by mail. */
export class Mailer implements MailSender {
  readonly #settings: SmtpSettings;

  readonly #attempts = new Set<AbortController>();
  #isClosed = false;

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
    const { login } = this.#settings;
    let credentials: Credentials | undefined;
    try {
      credentials = await login?.credentials();
    } catch (error) {
      return { delivered: [], refused: [], outage: true, error: `No login for the SMTP server: ${messageOf(error)}.` };
    }
    const answers = await this.#attempt(compose, to, credentials);
    if (answers.errors.some(({ code }) => code === "EAUTH")) login?.forget?.();
    return deliveryOf(to, answers, credentials);
  }

  /** Cuts off the sends that are under way. Their recipients stay owed. */
  close(): void {
    this.#isClosed = true;
    for (const attempt of this.#attempts) attempt.abort(new Error(CUT_OFF));
  }

  async #attempt(compose: () => Content, to: string[], credentials: Credentials | undefined): Promise<Answers> {
    if (this.#isClosed) return { accepted: [], errors: [new Error(CUT_OFF)] };
    const { from, timeoutMs = DEFAULT_TIMEOUT_MS } = this.#settings;
    const attempt = new AbortController();
    // nodemailer's own timeouts measure silence, so a server that trickles would outlast them.
    const giveUpAfter = (milliseconds: number): NodeJS.Timeout =>
      setTimeout(() => {
        attempt.abort(new Error(`The SMTP server did not take the mail within ${milliseconds / 1000} s`));
      }, milliseconds);
    let deadline = giveUpAfter(timeoutMs);
    const transport = transportFor(this.#settings, credentials, () => {
      if (!this.#attempts.has(attempt)) return;
      clearTimeout(deadline);
      deadline = giveUpAfter(LAST_REPLY_TIMEOUT_MS);
    });
    this.#attempts.add(attempt);
    try {
      const {
        accepted,
        response,
        rejectedErrors = [],
      } = await transport.sendMail({
        ...compose(),
        from,
        to: to.map(singleAddress),
        headers: { "Auto-Submitted": "auto-generated" },
        signal: attempt.signal,
      });
      return { accepted, reply: response, errors: rejectedErrors };
    } catch (thrown) {
      const error = (attempt.signal.aborted ? attempt.signal.reason : thrown) as NodemailerError;
      return { accepted: [], errors: error.rejectedErrors ?? [error] };
    } finally {
      clearTimeout(deadline);
      this.#attempts.delete(attempt);
    }
  }
}

function deliveryOf(to: string[], { accepted, reply = "", errors }: Answers, credentials?: Credentials): Delivery {
  const delivery = { delivered: [] as string[], refused: [] as string[], answers: new Map<string, string>() };
  for (const recipient of to) {
    const address = envelopeAddress(recipient);
    const error = errors.find((error) => (error.recipient ?? address) === address);
    if (address && accepted.includes(address)) delivery.delivered.push(recipient);
    else if (!address || (error && isRefusal(error))) delivery.refused.push(recipient);
    delivery.answers.set(recipient, error ? describeError(error, credentials) : describeReply(reply, credentials));
  }
  if (errors.length === 0) return delivery;
  return {
    ...delivery,
    error: describeErrors(errors, credentials),
    ...(errors.some(isOutage) && { outage: true }),
    ...(errors.some(needsMending) && { needsMending: true }),
  };
}

/** Not pooled: nodemailer's pool sends a message again by itself when a connection closes. */
function transportFor(
  { host, port, tls, from, clientName, ca }: SmtpSettings,
  credentials: Credentials | undefined,
  onMessageSent: () => void,
): Mail<SMTPSentMessageInfo> {
  const { username: user, password: pass, accessToken } = credentials ?? {};
  const sender = new MailComposer({ from }).compile().getEnvelope().from || "";
  return createTransport({
    host,
    port,
    name: clientName ?? greetingName(hostname(), sender, user),
    secure: tls === "tls",
    requireTLS: tls === "starttls",
    ignoreTLS: tls === "none",
    tls: { ca, rejectUnauthorized: true },
    auth: accessToken ? { type: "OAuth2", user, accessToken } : credentials && { user, pass },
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
