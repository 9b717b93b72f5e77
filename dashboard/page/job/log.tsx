import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { RunLog } from "../../job/views.js";
import type { JobName } from "../../views.js";
import { useAnswer } from "../data.js";
import { routeOf } from "./place.js";

interface Props {
  job: JobName;
  jobName: string;
  /** The run has no verdict yet. */
  isOpen: boolean;
  now: number;
  onLoaded: (jobName: string) => void;
}

/** It is read again at each step of the clock while the run goes on or its log may yet come, and once at its end. */
export function Log({ job, jobName, isOpen, now, onLoaded }: Props): JSX.Element {
  const mayCome = useRef(false);
  const readAt = useRef(now);
  if (isOpen || mayCome.current) readAt.current = now;
  const { data, error } = useAnswer<RunLog>(routeOf("/api/log", job, { run: jobName }), `${isOpen} ${readAt.current}`);
  mayCome.current = data?.mayCome ?? false;
  const isLoaded = Boolean(data ?? error);
  useEffect(() => void (isLoaded && onLoaded(jobName)), [isLoaded]);
  if (!data?.text) return <p class="absence">{data?.absence ?? error ?? "Loading the log…"}</p>;
  return (
    <>
      <h3>{data.isArchived ? "The log, from the archive" : "The end of the log"}</h3>
      <LogBox text={data.text} />
      <h3>{data.isArchived ? "Read it in a terminal" : "Read the whole log"}</h3>
      <pre class="command">{data.command}</pre>
    </>
  );
}

/** A scroll position is rounded, and a zoomed page is out by more. */
const SLACK_PX = 8;

/** It follows the log until the user scrolls up. Only the log's end is here, so the text then holds still too. */
function LogBox({ text }: { text: string }): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  const [held, setHeld] = useState<string>();
  useLayoutEffect(() => {
    const { current: element } = box;
    if (!element || held !== undefined) return;
    const toTheEnd = (): void => element.scrollTo(0, element.scrollHeight);
    toTheEnd();
    // A phone that is turned wraps the lines anew.
    const resizes = new ResizeObserver(toTheEnd);
    resizes.observe(element);
    return () => resizes.disconnect();
  }, [text, held]);
  function onScroll({
    currentTarget: { scrollHeight, scrollTop, clientHeight },
  }: {
    currentTarget: HTMLElement;
  }): void {
    setHeld(scrollHeight - scrollTop - clientHeight <= SLACK_PX ? undefined : (held ?? text));
  }
  function follow(): void {
    setHeld(undefined);
    box.current?.focus();
  }
  return (
    <div class="log-box">
      <pre class="log" ref={box} tabIndex={0} onScroll={onScroll}>
        {held ?? text}
      </pre>
      {held !== undefined && held !== text && <button onClick={follow}>Show the new lines</button>}
    </div>
  );
}
