import { execFileSync } from "node:child_process";

/** A new self-signed certificate for an address, and its key, as PEM. */
export function certificateFor(address: string) {
  // On a busy machine an RSA key takes so long that this process's other servers time out.
  const newKey = "-newkey ec -pkeyopt ec_paramgen_curve:P-256";
  const request = `req -x509 ${newKey} -nodes -keyout - -subj /CN=test -addext subjectAltName=IP:${address}`;
  const pem = execFileSync("openssl", request.split(" "), { encoding: "utf8", stdio: "pipe" });
  const [key, cert] = pem.split(/(?=-----BEGIN CERTIFICATE)/);
  return { key, cert };
}
