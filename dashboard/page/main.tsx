import { render, type JSX } from "preact";
import type { Session } from "../views.js";
import { NoJobs, NotLoaded } from "./absences.js";
import { Banners, Limits } from "./banners.js";
import { useAnswer, useLive } from "./data.js";
import { Day } from "./day.js";
import { Header } from "./header.js";
import { Job } from "./job/job.js";
import type { Live } from "./live.js";
import { urlOf, usePlace, type Place } from "./location.js";
import { Overview } from "./overview.js";
import { keepSpots } from "./spot.js";

function App(): JSX.Element {
  const [live, place] = [useLive(), usePlace()];
  // Between two connections, somebody else may have logged in from another tab.
  const user = useAnswer<Session>(urlOf("/api/session"), live.connection.state).data?.user;
  return (
    <>
      <Header live={live} place={place} user={user} />
      <main>
        {live.isLoaded ? (
          <>
            <Banners live={live} place={place} />
            <View live={live} place={place} user={user} />
          </>
        ) : (
          <NotLoaded live={live} />
        )}
      </main>
      {live.isLoaded && <Limits live={live} />}
    </>
  );
}

function View({ live, place, user }: { live: Live; place: Place; user?: string }): JSX.Element {
  if (place.job) return <Job key={place.job} live={live} place={place} now={live.now} />;
  if (live.jobs.size === 0) return <NoJobs live={live} user={user} />;
  return place.view === "day" ? <Day live={live} /> : <Overview live={live} place={place} />;
}

keepSpots();
render(<App />, document.body.appendChild(document.createElement("div")));
