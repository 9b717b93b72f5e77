// What the URL of a job's page holds, and the links into such a page.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { JobName } from "../../views.js";
import { keyOf, Link, urlOf, type Place } from "../location.js";
import { memory } from "../spot.js";

export interface JobPlace extends Place {
  /** The scheduled time of the run. One that had no Job has no other name. */
  at?: string;
  /** That of the chain, if it is not the run's. */
  occurrence?: string;
  /** The day of the calendar whose runs are listed. */
  day?: string;
}

export function placeOf(job: JobName, chosen: JobPlace = {}): JobPlace {
  return { ...chosen, job: keyOf(job) };
}

export function placeOfRun(job: JobName, run: { jobName?: string; scheduledTime?: string }, day?: string): JobPlace {
  return { job: keyOf(job), run: run.jobName, at: run.scheduledTime, day };
}

export function routeOf(
  path: string,
  { namespace, name }: JobName,
  query?: Record<string, string | undefined>,
): string {
  return urlOf(path, { namespace, name, ...query });
}

export function NameLink({ namespace, name }: JobName): JSX.Element {
  return <Link to={placeOf({ namespace, name })}>{name}</Link>;
}

export function RunLink({ jobName, ...job }: JobName & { jobName: string }): JSX.Element {
  return <Link to={placeOfRun(job, { jobName })}>{jobName}</Link>;
}

export function withCommas(items: ComponentChildren[]): ComponentChildren {
  return items.map((item, index) => [index > 0 && ", ", item]);
}

/**
 * What the user has picked is brought into view, which on a phone is far down, and again as its parts load.
 * After Back or a reload, the page stays where it was left.
 */
export function useBroughtIntoView(picked: string | undefined, loading: unknown): { current: HTMLElement | null } {
  const section = useRef<HTMLElement>(null);
  const repeats = useRepeatedVisits();
  const isFresh = useMemo(() => !memory().spot, [picked, repeats]);
  useEffect(() => {
    if (picked && isFresh) section.current?.focus({ preventScroll: true });
  }, [picked, repeats]);
  useEffect(() => {
    if (picked && isFresh) section.current?.scrollIntoView({ block: "nearest" });
  }, [picked, repeats, loading]);
  return section;
}

/** Counts how often a link has led to the place that was open already. */
function useRepeatedVisits(): number {
  const [count, setCount] = useState(0);
  useEffect(() => {
    let last = location.search;
    function onVisit(): void {
      if (location.search === last) setCount((count) => count + 1);
      last = location.search;
    }
    addEventListener("popstate", onVisit);
    return () => removeEventListener("popstate", onVisit);
  }, []);
  return count;
}
