// JSON.parse gives each object its own copy of everything, and the Jobs and pods of one job are nearly all alike.

const sharedValues = new Map<string, WeakRef<object>>();
const unused = new FinalizationRegistry<string>((json) => {
  if (!sharedValues.get(json)?.deref()) sharedValues.delete(json);
});

/**
 * An equal JSON value in the least memory. Its strings, and the values of `sharedFields` at any depth, are shared with
 * their equals in other such values, so it must never be changed.
 */
export function compact<T extends object>(value: T, sharedFields: string[] = []): T {
  // V8 sizes what it parses exactly, and leaves room to grow in what is built.
  return shareMembers(JSON.parse(JSON.stringify(value)) as T, sharedFields);
}

function shareMembers<T extends object>(value: T, sharedFields: string[]): T {
  const members = value as Record<string, unknown>;
  for (const [field, member] of Object.entries(members)) {
    if (typeof member === "string") members[field] = sharedString(member);
    else if (typeof member !== "object" || member === null) continue;
    else members[field] = sharedFields.includes(field) ? sharedValue(member) : shareMembers(member, sharedFields);
  }
  return value;
}

/** V8 keeps one copy of each string that has been a property name, for as long as anything refers to it. */
function sharedString(text: string): string {
  const holder = Object.create(null) as Record<string, true>;
  holder[text] = true;
  return Object.keys(holder)[0] ?? text;
}

function sharedValue(value: object): object {
  const json = JSON.stringify(value);
  const known = sharedValues.get(json)?.deref();
  if (known) return known;
  sharedValues.set(json, new WeakRef(value));
  unused.register(value, json);
  return shareMembers(value, []);
}
