// Real proxies: Debian's tinyproxy and microsocks.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { vi } from "vitest";
import { folderWith } from "./cli.js";
import { PATIENCE_MS } from "./patience.js";
import { freePort } from "./ports.js";

export const PROXY_PASSWORD = "open-sesame";

async function start(host: string, commandFor: (port: number, folder: string) => Promise<string[]> | string[]) {
  const port = await freePort(host);
  const folder = await folderWith({ log: "" });
  const child = spawn("sh", ["-c", 'exec "$@" 2>>log', "sh", ...(await commandFor(port, folder))], {
    cwd: folder,
    stdio: "ignore",
  });
  const isListening = async () => {
    const socket = connect(port, host);
    await once(socket, "connect");
    socket.destroy();
  };
  await vi.waitFor(isListening, { timeout: PATIENCE_MS, interval: 100 });
  const log = () => readFileSync(join(folder, "log"), "utf8");
  return { address: `${host}:${port}`, log, close: () => void child.kill("SIGKILL") };
}

/** It wants a password, which its `url` has. */
export async function startTinyproxy(host = "127.0.0.1") {
  const proxy = await start(host, async (port, folder) => {
    const settings = [`Listen ${host}`, `Port ${port}`, `BasicAuth user ${PROXY_PASSWORD}`, "LogLevel Connect"];
    const config = [...settings, `LogFile "${join(folder, "log")}"`, ""].join("\n");
    return ["tinyproxy", "-d", "-c", join(await folderWith({ config }), "config")];
  });
  return { ...proxy, url: `http://user:${PROXY_PASSWORD}@${proxy.address}` };
}

export async function startSocksProxy() {
  const proxy = await start("127.0.0.1", (port) => ["microsocks", "-i", "127.0.0.1", "-p", String(port)]);
  return { ...proxy, url: `socks5://${proxy.address}` };
}
