// What the page says when it has no jobs to show.
import type { JSX } from "preact";
import { LOGIN_PATHS } from "../views.js";
import { RestartHint } from "./banners.js";
import type { Live } from "./live.js";
import { IS_SHARED, urlOf } from "./location.js";
import { Empty } from "./marks.js";

export function NotLoaded({ live: { connection, trouble } }: { live: Live }): JSX.Element {
  if (connection.state === "refused") return <LoginEnded why={connection.why} />;
  if (connection.state === "lost") {
    return (
      <Empty title="The dashboard does not answer">
        <p>
          {connection.why} This page keeps trying. <RestartHint />
        </p>
      </Empty>
    );
  }
  if (!trouble) return <Empty title="Loading the jobs…" />;
  return (
    <Empty title={trouble.kind === "refused" ? "The cluster will not show its jobs" : "The cluster does not answer"}>
      <p>{trouble.message}</p>
      {IS_SHARED ? (
        <p>The dashboard keeps trying. If this lasts, tell whoever runs cronward.</p>
      ) : (
        <p>
          The dashboard has your own permissions, and needs to list and watch ScheduledJobs. It keeps trying. To look
          elsewhere, start it with <code>-n</code> or <code>--context</code>.
        </p>
      )}
    </Empty>
  );
}

function LoginEnded({ why }: { why: string }): JSX.Element {
  return (
    <div role="alert">
      <Empty title={IS_SHARED ? "Your login has ended" : "This URL no longer works"}>
        <p>{why}</p>
        {IS_SHARED && (
          <p>
            <a href={urlOf(LOGIN_PATHS.login, { next: location.pathname + location.search })}>Log in again</a> to come
            back to this page.
          </p>
        )}
      </Empty>
    </div>
  );
}

export function NoJobs({ live: { scope, isPartial }, user }: { live: Live; user?: string }): JSX.Element {
  if (isPartial) {
    return (
      <Empty title="There are no jobs that you may see">
        <p>
          {user && `You are logged in as ${user}. `}To see a namespace's jobs, you need the right to{" "}
          <code>list scheduledjobs</code> there, which the role <code>view</code> has. Ask an administrator for it.
        </p>
      </Empty>
    );
  }
  return (
    <Empty title={`There are no jobs${scope ? ` in the namespace ${scope.namespace}` : " yet"}`}>
      <p>
        Apply a ScheduledJob, and it will appear here. <code>cronward import</code> writes them for the CronJobs that
        you have, and with <code>--observe</code> leaves those as they are.
      </p>
    </Empty>
  );
}
