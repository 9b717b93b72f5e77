import { until } from "./api.js";

async function ask(path: string) {
  const response = await fetch(new URL(`/api/v1/${path}`, process.env.MAILPIT_URL));
  if (!response.ok) throw new Error(`Mailpit answered ${response.status}`);
  return response.json();
}

/** The mails to an address, oldest first. */
export async function mailsTo(address: string) {
  const { messages } = await ask(`search?limit=1000&query=${encodeURIComponent(`to:"${address}"`)}`);
  return Promise.all(messages.reverse().map(({ ID }) => ask(`message/${ID}`)));
}

export function awaitMails(address: string, count = 1) {
  return until(`${count} mails to ${address}`, async () => {
    const mails = await mailsTo(address);
    return mails.length >= count ? mails : undefined;
  });
}
