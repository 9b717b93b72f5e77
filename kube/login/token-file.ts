import { readFile } from "node:fs/promises";
import type { Login } from "../connection.js";

/** Such tokens rotate. */
const REREAD_MS = 30_000;

export function bearer(token: string): Login["headers"] {
  return { authorization: `Bearer ${token}` };
}

export async function tokenFileLogin(file: string): Promise<Login> {
  return { headers: bearer((await readFile(file, "utf8")).trim()), expiresAt: Date.now() + REREAD_MS };
}
