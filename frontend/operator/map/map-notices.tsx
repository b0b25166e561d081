import { useFeed } from "../../api/use-feed.ts";
import type { ViewFeed } from "../../api/view-feed.ts";
import { useDesk } from "../desk.ts";
import { Icon, IconButton } from "../kit/index.ts";
import { QuestionBar } from "./question-bar.tsx";
import type { Question } from "./use-question.ts";

/** Whatever makes the map other than a picture of the traffic as it is. */
export function MapNotices({ feed, question }: { feed: ViewFeed; question?: Question }) {
  const { connected, time, at, knownAt, difference, setReplay, dataset, setDataset, ask } = useDesk();
  const failure = useFeed(feed, (read) => read.failure);
  const awaitedAfter = useFeed(feed, ({ behind, shown }) => (behind ? (shown?.header.view ?? 0) : undefined));
  const belief =
    knownAt !== undefined &&
    `believed at ${time.second(knownAt)}${time.day(knownAt) === time.day(at) ? "" : `, ${time.day(knownAt)}`}`;

  return (
    <div class="map-notices">
      {(!connected || failure) && (
        <div class="map-notice lost" role="alert">
          <Icon name={connected ? "alert" : "offline"} />
          <p>
            {connected
              ? `The map is out of date. ${failure?.detail}`
              : "Connection lost. Showing the last known traffic, and trying again…"}
          </p>
        </div>
      )}
      {(belief || dataset !== undefined) && (
        <div class="map-notice replaying">
          <Icon name="history" />
          <p>
            {belief
              ? `${difference ? "What happened, less what was" : "As"} ${belief}`
              : `Recorded data set “${dataset}”`}
          </p>
          <IconButton
            icon="close"
            label="End the replay"
            onClick={() => (belief ? setReplay(undefined) : setDataset(undefined))}
          />
        </div>
      )}
      {question && <QuestionBar question={question} onCancel={() => ask.cancel()} />}
      {connected && awaitedAfter !== undefined && (
        <div key={awaitedAfter} class="map-notice awaited">
          <span class="spinner" />
          <p>Reading the traffic…</p>
        </div>
      )}
    </div>
  );
}
