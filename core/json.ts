export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** For a list or a map that is left out of what is stored while it has nothing in it. */
export function unlessEmpty<T extends object>(items: T | undefined): T | undefined {
  return items && Object.keys(items).length > 0 ? items : undefined;
}

/** The bytes that a value takes in etcd, where each of <, > and & is written as six. */
export function storedSize(value: unknown): number {
  const json = JSON.stringify(value) ?? "";
  return Buffer.byteLength(json) + 5 * (json.match(/[<>&]/g)?.length ?? 0);
}

/** Whether two values would be stored alike, apart from some fields at the top. Order and `undefined` do not count. */
export function isSameJson(a: unknown, b: unknown, except?: readonly string[]): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => isSameJson(item, b[index], except));
  if (!isObject(a) || !isObject(b)) return false;
  for (const key in a) if (!except?.includes(key) && !isSameJson(a[key], b[key])) return false;
  for (const key in b) if (a[key] === undefined && b[key] !== undefined && !except?.includes(key)) return false;
  return true;
}
