import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { CLI } from "./cli.js";

export function launchBrowser() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const args = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
  ];
  return chromium.launch({ executablePath, args });
}

/** Runs `cronward dashboard` until it has printed its URL. */
export async function startDashboard(...args: string[]) {
  const child = spawn(process.execPath, [CLI, "dashboard", ...args], { stdio: ["ignore", "pipe", "ignore"] });
  const [url] = await once(createInterface({ input: child.stdout }), "line");
  return { url, stop: () => void child.kill() };
}
