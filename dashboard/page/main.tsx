import { render, type JSX } from "preact";
import { Banners } from "./banners.js";
import { useLive, useNow, type Live } from "./data.js";
import { Day } from "./day.js";
import { Job } from "./job/job.js";
import { Link, usePlace, type Place } from "./location.js";
import { Badge, Empty } from "./marks.js";
import { Overview } from "./overview.js";

function App(): JSX.Element {
  const [live, place, now] = [useLive(), usePlace(), useNow(5000)];
  const isDay = place.view === "day";
  return (
    <>
      <header>
        <b>cronward</b>
        <nav>
          <Link to={{}} isCurrent={!isDay}>
            Jobs
          </Link>
          <Link to={{ view: "day" }} isCurrent={isDay}>
            The day ahead
          </Link>
        </nav>
        <span class="quiet">{live.context}</span>
        <span role="status">
          {live.staleSince ? (
            <Badge sign="✕" tone="bad" label="Not live" />
          ) : live.isLoaded ? (
            <Badge sign="●" tone="good" label="Live" />
          ) : (
            <Badge sign="…" tone="idle" label="Connecting" />
          )}
        </span>
      </header>
      <main>
        <Banners live={live} />
        <View live={live} place={place} now={now} />
      </main>
    </>
  );
}

function View({ live, place, now }: { live: Live; place: Place; now: number }): JSX.Element {
  const { trouble, scope, jobs } = live;
  if (!live.isLoaded) {
    if (!trouble)
      return (
        <Empty title="Loading the jobs…">
          <p>Asking the cluster for its ScheduledJobs.</p>
        </Empty>
      );
    return (
      <Empty title={trouble.kind === "refused" ? "The cluster will not show its jobs" : "The cluster does not answer"}>
        <p>{trouble.message}</p>
        <p>
          The dashboard has your own permissions, and needs to list and watch ScheduledJobs. It keeps trying. To look
          elsewhere, start it with <code>-n</code> or <code>--context</code>.
        </p>
      </Empty>
    );
  }
  if (place.job) return <Job key={place.job} live={live} place={place} now={now} />;
  if (jobs.size === 0) {
    return (
      <Empty title={`There are no jobs${scope ? ` in the namespace ${scope.namespace}` : " yet"}`}>
        <p>
          Apply a ScheduledJob, and it will appear here. <code>cronward import</code> writes them for the CronJobs that
          you have, and with <code>--observe</code> leaves those as they are.
        </p>
      </Empty>
    );
  }
  return place.view === "day" ? <Day now={now} /> : <Overview live={live} place={place} now={now} />;
}

render(<App />, document.body.appendChild(document.createElement("div")));
