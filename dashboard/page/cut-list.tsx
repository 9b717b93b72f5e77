import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { counted } from "../../core/counted.js";
import { memory, remember } from "./spot.js";

/** Thousands are reached in a few steps. */
const GROWTH = 3;

interface Props<T> {
  /** Tells it from the view's other lists, since Back and a reload keep its length. */
  name: string;
  noun: string;
  items: T[];
  atFirst: number;
  /** The elements of the items are siblings, and have the attribute `data-item`. */
  children: (shown: T[]) => ComponentChildren;
}

/** The start of a long list. It says that there is more, and the focus goes on to the first item that was added. */
export function CutList<T>({ name, noun, items, atFirst, children }: Props<T>): JSX.Element {
  const { limits } = memory();
  const limit = limits?.[name] ?? atFirst;
  const list = useRef<HTMLDivElement>(null);
  const [added, setAdded] = useState<{ from: number }>();
  useLayoutEffect(() => {
    if (!added) return;
    const item = list.current?.querySelector("[data-item]")?.parentElement?.children[added.from];
    (item?.querySelector<HTMLElement>("a, summary") ?? (item as HTMLElement | undefined))?.focus();
  }, [added]);
  function showMore(): void {
    remember({ limits: { ...memory().limits, [name]: limit * GROWTH } });
    setAdded({ from: limit });
  }
  return (
    <div ref={list}>
      {children(items.slice(0, limit))}
      {items.length > limit && (
        <p class="more">
          <button onClick={showMore}>Show more</button>{" "}
          <span class="quiet">
            {limit.toLocaleString("en")} of {counted(items.length, noun)}
          </span>
        </p>
      )}
    </div>
  );
}
