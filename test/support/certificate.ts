import { execFileSync } from "node:child_process";

/** A new self-signed certificate for an address, and its key, as PEM. */
export function certificateFor(address: string) {
  const request = `req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=test -addext subjectAltName=IP:${address}`;
  const pem = execFileSync("openssl", request.split(" "), { encoding: "utf8", stdio: "pipe" });
  const [key, cert] = pem.split(/(?=-----BEGIN CERTIFICATE)/);
  return { key, cert };
}
