// The buttons that act on a job, and the confirmation that each needs.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { DAY, HOUR, MINUTE, SECOND } from "../../../core/time.js";
import type { ActionResult } from "../../action.js";
import type { JobDetail } from "../../job/views.js";
import { post } from "../data.js";
import { Link, urlOf } from "../location.js";
import { questionFor, type Intent } from "./consequences.js";
import { placeOfRun } from "./place.js";
import { hasEnded, type AnyRun } from "./runs.js";

interface Asked extends Intent {
  /** One for each confirmation, however often it is sent. */
  id: string;
  /** Of the job as it was when the button was pressed. */
  uid: string;
}

export interface Acting {
  job: JobDetail;
  asked?: Asked;
  ask: (intent: Intent | undefined) => void;
}

export function useActing(job: JobDetail): Acting {
  const [asked, setAsked] = useState<Asked>();
  const ask: Acting["ask"] = (intent) =>
    setAsked(intent && job.uid ? { ...intent, id: crypto.randomUUID(), uid: job.uid } : undefined);
  return { job, asked, ask };
}

/** Someone else may undo it, so it is not told for ever. */
const OUTCOME_MS = 2 * MINUTE;

type Outcome = ActionResult & { isRefusal?: boolean };

export function JobActions({ job, acting: { asked, ask } }: { job: JobDetail; acting: Acting }): JSX.Element | null {
  const [outcome, setOutcome] = useState<Outcome>();
  const notice = useRef<HTMLDivElement>(null);
  // The button that was pressed may be gone by now, and the answer out of sight.
  useEffect(() => outcome && notice.current?.focus(), [outcome]);
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(undefined), OUTCOME_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  if (!job.uid && !asked && !outcome) return null;

  const button = (action: Intent["action"], label: string): JSX.Element => (
    <button onClick={() => ask({ action })}>{label}</button>
  );
  const hasOwnPause = job.pauses.some(({ level }) => level === "job");
  const mayPause = !job.isObserved && job.pauses.length === 0 && !job.isSuspended;
  return (
    <>
      {job.uid && (
        <div class="buttons" role="group" aria-label="Actions">
          {!job.isObserved && button("run", "Run now")}
          {job.silenced ? button("unsilence", "End the silence") : button("silence", "Silence")}
          {hasOwnPause ? button("resume", "Resume") : mayPause && button("pause", "Pause")}
        </div>
      )}
      <div class="outcome" role="status" ref={notice} tabIndex={-1}>
        {outcome && (
          <p class={`banner ${outcome.isRefusal ? "bad" : "good"}`}>
            {outcome.message} {outcome.jobName && <Link to={placeOfRun(job, outcome)}>Open the run</Link>}
          </p>
        )}
      </div>
      {asked && (
        <Confirmation key={asked.id} job={job} asked={asked} onClose={() => ask(undefined)} onOutcome={setOutcome} />
      )}
    </>
  );
}

export function RunActions({ run, acting: { job, ask } }: { run: AnyRun; acting: Acting }): JSX.Element | null {
  if (!job.uid || job.isObserved) return null;
  if (!hasEnded(run)) return run.stopping ? null : <button onClick={() => ask({ action: "stop", run })}>Stop</button>;
  const isUnderWay = job.active.some(({ scheduledTime }) => scheduledTime === run.scheduledTime);
  return run.isRepeatable && !isUnderWay ? <button onClick={() => ask({ action: "rerun", run })}>Rerun</button> : null;
}

const LENGTHS = {
  "30 minutes": 30 * MINUTE,
  "2 hours": 2 * HOUR,
  "8 hours": 8 * HOUR,
  "1 day": DAY,
  "3 days": 3 * DAY,
  "1 week": 7 * DAY,
  "30 days": 30 * DAY,
};

interface ConfirmationProps {
  job: JobDetail;
  asked: Asked;
  onClose: () => void;
  onOutcome: (outcome: Outcome) => void;
}

function Confirmation({ job, asked, onClose, onOutcome }: ConfirmationProps): JSX.Element {
  const { action, run, id, uid } = asked;
  const dialog = useRef<HTMLDialogElement>(null);
  // A second click can come before the state has been drawn.
  const isUnderWay = useRef(false);
  const [{ isSending, refusal }, setState] = useState<{ isSending?: boolean; refusal?: string }>({});
  const [seconds, setSeconds] = useState(String(LENGTHS["2 hours"] / SECOND));
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function send(form: HTMLFormElement): Promise<void> {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    setState({ isSending: true });
    // The server takes the fields that the action has.
    const body = {
      action,
      id,
      uid,
      namespace: job.namespace,
      name: job.name,
      jobName: run?.jobName,
      scheduledTime: run?.scheduledTime,
      seconds: Number(seconds) || undefined,
      reason: new FormData(form).get("reason") ?? undefined,
    };
    try {
      const result = await post<ActionResult>(urlOf("/api/action"), body);
      dialog.current?.close();
      onOutcome(result);
    } catch (error) {
      const { message } = error as Error;
      isUnderWay.current = false;
      if (dialog.current?.open) setState({ refusal: message });
      else onOutcome({ message, isRefusal: true });
    }
  }
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    void send(event.currentTarget as HTMLFormElement);
  }

  const { title, verb, warning, consequences } = questionFor(asked, job);
  const isLasting = action === "silence" || action === "pause";
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby="question" aria-describedby="consequences">
      <form onSubmit={onSubmit}>
        <h2 id="question">{title}</h2>
        <div id="consequences">
          {warning && <p class="banner warn">{warning}</p>}
          {consequences.map((sentence) => sentence && <p>{sentence}</p>)}
        </div>
        {isLasting && (
          <div class="fields">
            <label>
              For
              <select value={seconds} onChange={({ currentTarget }) => setSeconds(currentTarget.value)}>
                {Object.entries(LENGTHS).map(([label, length]) => (
                  <option value={length / SECOND}>{label}</option>
                ))}
                {action === "pause" && <option value="">Until it is resumed</option>}
              </select>
            </label>
            <label>
              Reason, for your colleagues
              <input name="reason" maxLength={200} autocomplete="off" />
            </label>
          </div>
        )}
        <div role="alert">{refusal && <p class="banner bad">{refusal}</p>}</div>
        <div class="buttons">
          <button type="button" onClick={() => dialog.current?.close()}>
            {isSending ? "Close" : "Cancel"}
          </button>
          <button class="primary" aria-disabled={isSending}>
            {isSending ? "Waiting for the operator…" : verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}
