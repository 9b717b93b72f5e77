import { expect, test } from "vitest";
import { Store } from "../../../kube/store.js";

const object = (name: string, version: number, group = "x") => ({
  metadata: { name, uid: name, resourceVersion: String(version) },
  group,
});

test("a watch that is behind does not undo our own write", () => {
  const store = new Store();
  store.listed([object("a", 1)], "1");
  store.written(object("a", 10));
  store.watched("MODIFIED", object("a", 9));
  store.listed([object("a", 9)], "9");
  expect(store.get("a")).toEqual(object("a", 10));
});

test("a change that a read brings before the watch is announced once", () => {
  const store = new Store();
  store.listed([object("a", 1)], "1");
  const changes = [];
  store.onChange((...versions) => changes.push(versions));
  store.read(object("a", 1));
  store.read(object("a", 2));
  store.watched("MODIFIED", object("a", 2));
  expect(changes).toEqual([[object("a", 2), object("a", 1)]]);
});

test("a late answer to our write does not bring a deleted object back", () => {
  const store = new Store();
  store.watched("ADDED", object("a", 2));
  store.watched("DELETED", object("a", 3));
  store.written(object("a", 2));
  expect(store.all()).toEqual([]);
});

test("a new list announces only what differs, and keeps the index right", () => {
  const store = new Store();
  const inGroup = store.index(({ group }) => group);
  store.listed([object("same", 1), object("moved", 2), object("gone", 3)], "3");
  const changes = [];
  store.onChange((current, previous) => changes.push([current?.metadata.name, previous?.metadata.name]));

  store.listed([object("same", 1), object("moved", 4, "y"), object("new", 5)], "6");
  expect(changes).toEqual([
    ["moved", "moved"],
    [undefined, "gone"],
    ["new", undefined],
  ]);
  expect(inGroup("x")).toEqual([object("same", 1), object("new", 5)]);
  expect(inGroup("y")).toEqual([object("moved", 4, "y")]);
});

test("a list of one scope leaves the objects of another alone", () => {
  const store = new Store(undefined, ({ group }) => group);
  store.listed([object("a", 1, "x")], "1", "x");
  store.listed([object("b", 2, "y")], "2", "y");
  store.listed([], "3", "x");
  expect(store.all()).toEqual([object("b", 2, "y")]);
  expect([store.version("x"), store.version("y")]).toEqual(["3", "2"]);
});

function choosyStore() {
  const wanted = new Set(["x"]);
  const store = new Store(undefined, undefined, ({ group }) => wanted.has(group));
  const deleted = [];
  store.onDeleted(({ metadata }) => deleted.push(metadata.name));
  return { store, wanted, deleted };
}

test("an object that is not wanted is not kept, and one that ceases to be counts as deleted", () => {
  const { store, deleted } = choosyStore();
  store.watched("ADDED", object("mine", 1));
  store.watched("ADDED", object("theirs", 2, "y"));
  expect(store.all()).toEqual([object("mine", 1)]);
  store.watched("DELETED", object("theirs", 3, "y"));
  store.watched("MODIFIED", object("mine", 4, "y"));
  expect([store.all(), deleted, store.version()]).toEqual([[], ["mine"], "4"]);
});

test("a fetch brings what the watch has passed over, but nothing that was deleted or changed meanwhile", async () => {
  const { store, wanted } = choosyStore();
  const passedOver = [object("a", 1, "y"), object("b", 2, "y"), object("c", 3, "y"), object("d", 4, "z")];
  for (const each of passedOver) store.watched("ADDED", each);
  wanted.add("y");
  await store.fetch(async () => {
    store.watched("DELETED", object("b", 5, "y"));
    store.watched("MODIFIED", object("c", 6, "y"));
    return passedOver;
  });
  expect(new Set(store.all())).toEqual(new Set([object("a", 1, "y"), object("c", 6, "y")]));
});
