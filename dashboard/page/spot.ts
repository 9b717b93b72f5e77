// How a view was left: its scroll, its focus and the lengths of its lists. Back and a reload return to that.
// A browser would restore the scroll by itself, but before the view is there.

interface Spot {
  scrollY: number;
  /** The link that had the focus, and how far below the window's top it was. Its row may have moved since. */
  link?: { href: string; index: number; top: number };
}

/** What an entry of the browser's history holds beside its URL. */
interface Memory {
  spot?: Spot;
  /** By the name of a list. */
  limits?: Record<string, number>;
}

/** Browsers refuse a page that rewrites its history many times a second. */
const SETTLE_MS = 300;

let awaited: Spot | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;

export function memory(): Memory {
  return (history.state ?? {}) as Memory;
}

export function remember(more: Memory): void {
  history.replaceState({ ...memory(), ...more }, "");
}

export function keepSpots(): void {
  history.scrollRestoration = "manual";
  function awaitSpot(): void {
    clearTimeout(timer);
    awaited = memory().spot;
  }
  function noteSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(noteSpot, SETTLE_MS);
  }
  awaitSpot();
  addEventListener("popstate", awaitSpot);
  addEventListener("scroll", noteSoon);
  addEventListener("focusin", noteSoon);
  addEventListener("beforeunload", noteSpot);
}

export function noteSpot(): void {
  if (awaited) return;
  const focused = document.activeElement;
  const link =
    focused instanceof HTMLAnchorElement && focused.closest("main")
      ? { href: focused.href, index: linksTo(focused.href).indexOf(focused), top: focused.getBoundingClientRect().top }
      : undefined;
  remember({ spot: { scrollY, link } });
}

/** Call it once the view is there. It says whether there was a spot to return to. */
export function returnToSpot(heading: HTMLElement | null): boolean {
  if (!awaited) return false;
  const { scrollY: top, link } = awaited;
  awaited = undefined;
  const element = link && linksTo(link.href)[link.index];
  element?.closest("details")?.setAttribute("open", "");
  (element ?? heading)?.focus({ preventScroll: true });
  scrollTo(0, link && element ? scrollY + element.getBoundingClientRect().top - link.top : top);
  return true;
}

function linksTo(href: string): HTMLAnchorElement[] {
  return [...document.querySelectorAll<HTMLAnchorElement>("main a")].filter((link) => link.href === href);
}
