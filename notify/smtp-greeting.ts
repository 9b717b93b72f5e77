import { isIP } from "node:net";

/**
 * The name that we give in EHLO. Google's relay and many a Postfix want a domain name, and a pod's host name is none.
 * There, it is the domain of the sender, or else of the login.
 */
export function greetingName(hostname: string, sender: string, username = ""): string {
  const domains = [sender, username].map((address) => /@([^@]*)$/.exec(address)?.[1] ?? "");
  return [hostname, ...domains].find(isPublicName) ?? hostname;
}

function isPublicName(name: string): boolean {
  return /^[\w-]+(\.[\w-]+)+$/.test(name) && !isIP(name) && !/\.(local|localdomain)$/i.test(name);
}
