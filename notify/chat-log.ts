import { counted } from "../core/counted.js";
import { shownLogOf, type Message, type ShownLog } from "./message.js";

/** Slack refuses a block with more than 3,000 characters, and Teams a card of more than 28 KB. */
const CHARACTERS = 2500;
const LINES = 40;

/** As much of a log's end as a chat message has room for. */
export function logForChat(message: Message): ShownLog | undefined {
  const log = shownLogOf(message);
  if (!log) return undefined;
  const all = log.lines.split("\n");
  const lines = all.slice(-LINES).join("\n");
  const characters = [...lines];
  if (characters.length > CHARACTERS) {
    return {
      lines: characters.slice(-CHARACTERS).join(""),
      cut: `cut to its last ${counted(CHARACTERS, "character")}`,
    };
  }
  return all.length > LINES ? { lines, cut: `cut to its last ${counted(LINES, "line")}` } : log;
}
