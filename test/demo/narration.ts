// How both tours speak.

/** One hears of every run of a job, and the other of failures. */
export const ADDRESSES = ["team@example.com", "oncall@example.com"];

export const say = (text: string) => console.log(`\n# ${text}`);

export function showMail(address: string, subject: string, text: string) {
  say(`Mail to ${address}: ${subject}`);
  console.log(text.trimEnd().replaceAll("\r", "").replace(/^/gm, "  | "));
}

export const CHAIN = {
  file: "examples/shop/restock.ts",
  head: "count_stock",
  story: "A chain: each step runs after the one before, and the last only if that failed.",
};
