import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import PostalMime, { type Email } from "postal-mime";
import { SMTPServer, type SMTPServerOptions } from "smtp-server";

export interface ReceivedMail extends Email {
  /** The envelope's recipients that the server accepted. */
  recipients: string[];
  encrypted: boolean;
  /** The name that the client gave in EHLO. */
  greeting: string;
}

/** Replies such as "550 No such user", given in place of success. A test may change them at any time. */
export interface Faults {
  sender?: string;
  recipients?: Record<string, string>;
  message?: string;
}

export interface TestSmtpServer {
  host: string;
  port: number;
  mails: ReceivedMail[];
  faults: Faults;
  close(): Promise<void>;
}

/** A real SMTP server on loopback by default. Unless `options` say otherwise, it has neither TLS nor a login. */
export async function startSmtpServer(
  options: SMTPServerOptions = {},
  port = 0,
  host = "127.0.0.1",
): Promise<TestSmtpServer> {
  const mails: ReceivedMail[] = [];
  const faults: Faults = {};
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS", "AUTH"],
    disableReverseLookup: true,
    closeTimeout: 100,
    onMailFrom: (_address, _session, done) => done(rejection(faults.sender)),
    onRcptTo: ({ address }, _session, done) => done(rejection(faults.recipients?.[address])),
    onData: (stream, { envelope, secure, hostNameAppearsAs }, done) => {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      buffer(stream)
        .then((raw) => PostalMime.parse(raw))
        .then((mail) => {
          if (!faults.message) mails.push({ ...mail, recipients, encrypted: secure, greeting: hostNameAppearsAs });
          done(rejection(faults.message));
        }, done);
    },
    ...options,
  });
  const listener = server.listen(port, host);
  // A client that hangs up, as on a certificate that it does not trust, is no failure of the server.
  server.on("error", () => {});
  await once(listener, "listening");
  return {
    host,
    port: (listener.address() as AddressInfo).port,
    mails,
    faults,
    close: () => new Promise((resolve) => server.close(() => resolve())),
  };
}

function rejection(reply: string | undefined): Error | undefined {
  if (!reply) return undefined;
  return Object.assign(new Error(reply.slice(4)), { responseCode: Number(reply.slice(0, 3)) });
}
