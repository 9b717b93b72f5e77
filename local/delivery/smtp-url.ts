import { hostname } from "node:os";
import { z } from "zod";
import { withoutEmpty } from "../../core/environment.js";
import { InputError } from "../../core/errors.js";
import { loginOf, loginVariables, type SmtpLogin } from "../../notify/smtp-login.js";
import type { SmtpSettings } from "../../notify/smtp.js";

const LOOPBACK = ["localhost", "127.0.0.1", "::1"];
const DEFAULT_PORTS = { starttls: 587, tls: 465, none: 25 };

/** A complaint never quotes the URL, which may hold a password. */
export function smtpSettingsOf(env: NodeJS.ProcessEnv): SmtpSettings | undefined {
  const { SMTP_URL, SMTP_FROM } = env;
  if (!SMTP_URL) return undefined;
  const url = URL.canParse(SMTP_URL) ? new URL(SMTP_URL) : undefined;
  if (!url?.hostname || !["smtp:", "smtps:"].includes(url.protocol)) {
    throw new InputError("SMTP_URL must look like smtp://user:password@host:587 or smtps://host.");
  }
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const tls = tlsOf(url, host);
  return {
    host,
    port: Number(url.port || DEFAULT_PORTS[tls]),
    tls,
    from: SMTP_FROM || `cronward@${hostname()}`,
    clientName: url.searchParams.get("name") || undefined,
    login: loginIn(url, env),
  };
}

function loginIn(url: URL, env: NodeJS.ProcessEnv): SmtpLogin | undefined {
  const { data, error } = loginVariables.safeParse(withoutEmpty(env));
  if (!data) throw new InputError(z.prettifyError(error));
  if (data.SMTP_OAUTH2_PROVIDER && !data.SMTP_SECRET_DIR) {
    throw new InputError("SMTP_OAUTH2_PROVIDER needs SMTP_SECRET_DIR, the folder with its credentials.");
  }
  const username = decode(url.username);
  const password = decode(url.password);
  if (!username) return loginOf(data);
  if (data.SMTP_SECRET_DIR) throw new InputError("Give the login in SMTP_URL or in SMTP_SECRET_DIR, not in both.");
  return { credentials: () => Promise.resolve({ username, password }) };
}

/** Mail leaves the machine in plain text only where the URL asks for that. */
function tlsOf({ protocol, searchParams }: URL, host: string): SmtpSettings["tls"] {
  if (protocol === "smtps:") return "tls";
  const tls = searchParams.get("tls") ?? (LOOPBACK.includes(host) ? "none" : "starttls");
  if (tls !== "none" && tls !== "starttls") throw new InputError("In SMTP_URL, tls must be starttls or none.");
  return tls;
}

function decode(credential: string): string | undefined {
  try {
    return decodeURIComponent(credential) || undefined;
  } catch {
    throw new InputError("In the user and the password of SMTP_URL, write % as %25.");
  }
}
