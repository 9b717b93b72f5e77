import { isIP } from "node:net";

/**
 * The name that we give in EHLO. Google's relay and many a Postfix want a domain name, and a pod's host name is none.
 * There, it is the sender's domain.
 */
export function greetingName(hostname: string, sender: string): string {
  const isDomainName = (name: string): boolean => /^[\w-]+(\.[\w-]+)+$/.test(name) && !isIP(name);
  const isOwnName = isDomainName(hostname) && !/\.(local|localdomain)$/i.test(hostname);
  const senderDomain = sender.split("@").at(-1) ?? "";
  return !isOwnName && isDomainName(senderDomain) ? senderDomain : hostname;
}
