import { once } from "node:events";
import { createServer, type AddressInfo, type Socket } from "node:net";
import type { SMTPServerOptions } from "smtp-server";
import { describe, expect, it, onTestFinished } from "vitest";
import { composeMail } from "../../../notify/mail.js";
import { Mailer, type SmtpSettings } from "../../../notify/smtp.js";
import { startSmtpServer, type Faults } from "../../support/smtp.js";
import { reportOf } from "./report.js";
import { certificateFor } from "../../support/certificate.js";

const [ann, bob, cat] = ["ann@example.com", "bob@example.com", "cat@example.com"];
const report = reportOf({ to: [ann, bob, cat] });
const credentials = { username: "postmaster", password: "correct horse" };
const login = { credentials: async () => credentials };
const answers = expect.any(Map);
const retryAll = (pattern: RegExp) => {
  const error = expect.stringMatching(pattern);
  return {
    delivered: [],
    refused: [],
    error,
    outage: true,
    answers: new Map([ann, bob, cat].map((to) => [to, error])),
  };
};

function mailerFor(port: number, settings: Partial<SmtpSettings> = {}) {
  return new Mailer({ host: "127.0.0.1", port, tls: "none", from: "cronward@example.com", ...settings });
}

async function serve(options?: SMTPServerOptions) {
  const server = await startSmtpServer(options);
  onTestFinished(() => server.close());
  return server;
}

async function serveTcp(onConnection: (socket: Socket) => void) {
  const server = createServer((socket) => onConnection(socket.on("error", () => {}).resume()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

describe("delivery", () => {
  it("sends one mail to everyone, and keeps the log out of the headers", async () => {
    const server = await serve();
    const logged = { ...report, log: { text: "größe\r\n.\r\nBcc: eve@example.com\r\n" } };

    expect(await mailerFor(server.port).send(logged)).toEqual({ delivered: [ann, bob, cat], refused: [], answers });

    const { subject, messageId, text } = composeMail(logged);
    expect(server.mails).toMatchObject([{ subject, messageId, recipients: [ann, bob, cat] }]);
    expect(server.mails[0]?.text?.trim()).toBe(text.trim());
    expect(server.mails[0]?.bcc).toBeUndefined();
    expect(server.mails[0]?.headers).toContainEqual(
      expect.objectContaining({ key: "auto-submitted", value: "auto-generated" }),
    );
  });

  it("reports recipients as the caller spelled them", async () => {
    const server = await serve();
    server.faults.recipients = { "Bob@example.com": "550 No such user" };
    const delivery = await mailerFor(server.port).send(reportOf({ to: ["Ann@EXAMPLE.com", "Bob@EXAMPLE.com"] }));

    expect(delivery).toMatchObject({ delivered: ["Ann@EXAMPLE.com"], refused: ["Bob@EXAMPLE.com"] });
  });

  describe.each([true, false])("with hidePIPELINING %s", (hidePIPELINING) => {
    it.each<[Faults, string[], string[]]>([
      [{ recipients: { [bob]: "550 5.1.1 Fault", [cat]: "450 Fault" } }, [ann], [bob]],
      [{ recipients: { [ann]: "550 5.1.1 Fault", [bob]: "450 Fault", [cat]: "550 5.2.1 Fault" } }, [], [ann, cat]],
      [{ recipients: { [ann]: "530 Fault", [bob]: "553 5.1.8 Fault" } }, [cat], []],
      [{ recipients: { [ann]: "554 5.7.1 Relay Fault", [bob]: "550 5.4.5 Fault" } }, [cat], []],
      [
        {
          recipients: {
            [ann]: "550 5.1.1 Fault: User unknown in relay recipient table",
            [bob]: "550 <relay@example.com> Fault: no such user",
          },
        },
        [cat],
        [ann, bob],
      ],
      [{ message: "554 5.6.0 Fault" }, [], [ann, bob, cat]],
      [{ message: "451 Fault" }, [], []],
      [{ sender: "550 Fault" }, [], []],
    ])("%j delivers to %j and gives up on %j", async (faults, delivered, refused) => {
      const server = await serve({ hidePIPELINING });
      Object.assign(server.faults, faults);

      const delivery = await mailerFor(server.port).send(report);

      const outage = faults.sender ? true : undefined;
      expect(delivery).toMatchObject({ delivered, refused, error: expect.stringContaining("Fault") });
      expect(delivery.outage).toBe(outage);
      for (const to of [ann, bob, cat])
        expect(delivery.answers.get(to)).toMatch(delivered.includes(to) ? /^250/ : /Fault/);
      expect(server.mails.flatMap((mail) => mail.recipients)).toEqual(delivered);
    });
  });
});

describe("a broken connection", () => {
  it("is not tried again behind the caller's back", async () => {
    let connections = 0;
    const port = await serveTcp((socket) => {
      connections++;
      socket.end();
    });
    expect(await mailerFor(port).send(report)).toEqual(retryAll(/closed/));
    expect(connections).toBe(1);
  });

  it("waits beyond the deadline for a server that has the message", async () => {
    const server = await serve({
      onData: (stream, _session, done) => stream.resume().on("end", () => setTimeout(done, 3000)),
    });
    expect(await mailerFor(server.port, { timeoutMs: 2500 }).send(report)).toMatchObject({
      delivered: [ann, bob, cat],
    });
  });

  it("ends at the deadline when the server is silent", async () => {
    const port = await serveTcp(() => {});
    expect(await mailerFor(port, { timeoutMs: 100 }).send(report)).toEqual(retryAll(/within 0.1 s/));
  });

  it("ends at the deadline when the server never finishes its reply", async () => {
    const port = await serveTcp((socket) => {
      socket.write("220 Hello\r\n");
      const trickle = setInterval(() => socket.write("250-Wait\r\n"), 10);
      socket.on("close", () => clearInterval(trickle));
    });
    expect(await mailerFor(port, { timeoutMs: 200 }).send(report)).toEqual(retryAll(/within 0.2 s/));
  });

  it("ends when the mailer is closed", async () => {
    const mailer: Mailer = mailerFor(await serveTcp(() => mailer.close()));
    expect(await mailer.send(report)).toEqual(retryAll(/shutdown/));
  });
});

describe("TLS", () => {
  const { key, cert } = certificateFor("127.0.0.1");
  const serveTls = (tls: string) =>
    serve({
      key,
      cert,
      secure: tls === "tls",
      disabledCommands: [],
      onAuth: ({ username, password }, _session, done) =>
        done(null, { user: password === credentials.password ? username : undefined }),
    });

  it.each(["starttls", "tls"] as const)("%s logs in and delivers, encrypted", async (tls) => {
    const server = await serveTls(tls);
    await mailerFor(server.port, { tls, ca: cert, login }).send(report);
    expect(server.mails).toMatchObject([{ encrypted: true }]);
  });

  it.each(["starttls", "tls"] as const)("%s does not trust an unknown certificate", async (tls) => {
    const server = await serveTls(tls);
    expect(await mailerFor(server.port, { tls, login }).send(report)).toEqual(retryAll(/self.signed/));
  });

  it("starttls does not fall back to plain text", async () => {
    const server = await serve();
    expect(await mailerFor(server.port, { tls: "starttls" }).send(report)).toEqual(retryAll(/STARTTLS/));
  });
});

describe("credentials", () => {
  const withLogin = { disabledCommands: ["STARTTLS"], allowInsecureAuth: true };

  it("stay out of the error when a failed login quotes them", async () => {
    const quoted = Buffer.from(credentials.password).toString("hex");
    const server = await serve({ ...withLogin, onAuth: (_auth, _session, done) => done(new Error(`Bad ${quoted}`)) });

    expect(await mailerFor(server.port, { login }).send(report)).toEqual(retryAll(/^Invalid login: 535$/));
  });

  it("stay out of the error when a later reply quotes them", async () => {
    const server = await serve({ ...withLogin, onAuth: (_auth, _session, done) => done(null, { user: "known" }) });
    const { username, password } = credentials;
    server.faults.sender = `550 Not for ${username} ${password} ${btoa(`\0${username}\0${password}`)}`;

    expect(await mailerFor(server.port, { login }).send(report)).toEqual(retryAll(/550 Not for [* =]+$/));
  });
});
