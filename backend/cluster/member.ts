import type { NatsConnection } from "@nats-io/transport-node";
import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { version } from "../package-root.ts";
import type { ClusterState } from "../protocol/cluster.ts";
import type { SqlStore } from "../storage/sql-store.ts";
import { Overtaken, StoreError } from "../storage/store-error.ts";
import { EMPTY_LOG, type Mark } from "../traffic/log.ts";
import type { Traffic } from "../traffic/traffic.ts";
import type { Announcer } from "../traffic/writer.ts";
import { patiently } from "./connection.ts";
import { Follower } from "./follower.ts";
import { ForecastRelay } from "./forecast-relay.ts";
import { Lease } from "./lease.ts";
import type { LogStream } from "./log-stream.ts";
import { Peers } from "./peers.ts";
import { claimBy, refereeAt, type Referee } from "./referee.ts";
import { Scribe } from "./scribe.ts";
import { SharedDuty } from "./shared-duty.ts";
import { SharedRewriter } from "./shared-rewriter.ts";
import { SharedWriter } from "./shared-writer.ts";
import { shareSignsOfLife } from "./signs-of-life.ts";
import { Trimmer } from "./trimmer.ts";

/** The holder's first pass over a large city takes a while. */
const FIRST_FORECAST_MS = 300_000;

export interface MemberParts {
  nats: NatsConnection;
  name: string;
  stream: LogStream;
  store: SqlStore;
  /** Where this node listens, for operators to see. */
  url: string;
}

interface Events {
  /** Something has failed that is tried again by itself. */
  trouble: [what: string, cause: unknown];
}

/**
 * One node's part in a cluster. It goes to `openTraffic`, which reads history up to `mark`. All else that follows the
 * log opens at that position too, and only then does `start` set the log moving.
 */
export class Member extends EventEmitter<Events> {
  readonly mark: Mark;
  readonly peers: Peers;
  readonly duty: SharedDuty;
  readonly follower: Follower;
  readonly scribe: Scribe;
  readonly rewriter: SharedRewriter;
  /** Until then, `start` rejects with `Overtaken` if this node is left behind. */
  started = false;
  readonly #parts: MemberParts;
  readonly #referee: Referee;
  /** How many history had undergone before this node began to read it. */
  readonly #erasures: number;
  #trimmer?: Trimmer;
  #closed = false;

  private constructor(parts: MemberParts, node: string, lease: Lease, mark: Mark, referee: Referee, erasures: number) {
    super();
    const { nats, name, stream, store } = (this.#parts = parts);
    this.mark = mark;
    this.#referee = referee;
    this.#erasures = erasures;
    this.peers = new Peers(nats, name, node).on("failed", (cause) => this.emit("trouble", "Answering a node", cause));
    this.follower = new Follower(stream, mark.position);
    this.duty = new SharedDuty({ lease, referee, follower: this.follower, peers: this.peers });
    this.scribe = new Scribe(store, this.duty, mark.position);
    this.scribe.on("failed", (cause) => this.emit("trouble", "Keeping history in PostgreSQL", cause));
    store.reach = this.scribe.reach;
    store.remnants.shared = this.scribe;
    this.rewriter = new SharedRewriter({
      store,
      referee,
      peers: this.peers,
      reach: (position) => this.follower.reach(position),
      dropUpTo: (position) => this.dropUpTo(position),
      onFailure: (cause) => this.emit("trouble", "Reducing trips", cause),
    });
  }

  static open(parts: MemberParts): Promise<Member> {
    const { nats, name, stream, store } = parts;
    const node = randomBytes(6).toString("hex");
    return patiently("Cannot read the cluster's log", async () => {
      const { erasures } = await store.remnants.tally();
      const mark = (await store.markAt(await store.refresh())) ?? EMPTY_LOG;
      const referee = await refereeAt(mark.position, store, stream);
      return new Member(parts, node, await Lease.bind(nats, name, node), mark, referee, erasures);
    });
  }

  readonly writerFor = (journal: Announcer) =>
    new SharedWriter(journal, {
      node: this.peers.node,
      stream: this.#parts.stream,
      follower: this.follower,
      referee: this.#referee,
      isHolder: () => this.duty.held,
      objection: () => this.scribe.objection,
      checkHistory: () => this.#parts.store.check(),
    });

  /** Resolves once this node has caught up with the log, and has a forecast to route by. */
  async start(traffic: Traffic): Promise<void> {
    const { journal, notebook } = traffic;
    const { peers, follower, duty, scribe } = this;
    const { stream, store, url } = this.#parts;
    const overtaken = () => new Overtaken("Trips were erased, or the stream was trimmed, while this node started.");
    // It may have read a trip both whole and as counts.
    if ((await store.remnants.tally()).erasures !== this.#erasures) throw overtaken();
    scribe.follow(journal);
    this.rewriter.start(traffic);
    const relay = new ForecastRelay(traffic, this);
    shareSignsOfLife(traffic, peers);
    this.#trimmer = new Trimmer(
      { journal, stream, referee: this.#referee, scribe, isHolder: () => duty.held },
      (cause) => this.emit("trouble", "Trimming the stream", cause),
    );
    duty.watch((held) => void (held && this.#takeUp(traffic)));
    await patiently("Cannot catch up with the cluster's log", () =>
      follower
        .catchUp()
        .catch((error: unknown) => Promise.reject(follower.leftBehind ? overtaken() : (error as Error))),
    );

    peers.start(() => ({ url, version, position: follower.position }));
    duty.start(() => journal.answer(() => notebook.write(claimBy(peers.node))));
    // This node may lack a trip that the others hold until the erasure's end, and must not book its id before then.
    const isErasing = () => this.#referee.rewrite?.cause === "erasure" && !this.#referee.rewrite.done;
    for (const until = performance.now() + FIRST_FORECAST_MS; isErasing() || !(await relay.fetch()); await sleep(50)) {
      if (follower.leftBehind) throw overtaken();
      if (this.#closed || performance.now() > until)
        throw new StoreError("No node of the cluster has made a forecast.");
    }
    if (follower.leftBehind) throw overtaken();
    this.started = true;
  }

  /** For the holder: empties the stream up to a position, once history has that. */
  async dropUpTo(position: number): Promise<void> {
    await this.#trimmer?.dropUpTo(position);
  }

  async state(): Promise<ClusterState> {
    const { name, stream, url } = this.#parts;
    const { node, others } = this.peers;
    const state = await stream.state().catch(() => undefined);
    const all = [[node, { url, version, position: this.follower.position }] as const, ...others];
    return {
      name,
      node,
      nodes: all.map(([id, { url, version, position }]) => {
        return { id, url, version, position, holder: id === node ? this.duty.held : id === this.duty.holder };
      }),
      stream: state && {
        name: stream.name,
        leader: state.leader,
        currentReplicas: state.current,
        first: state.first,
        last: state.last,
      },
      history: this.scribe.written,
    };
  }

  /** After the journal has been closed. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#trimmer?.close();
    this.rewriter.close();
    if (this.duty.held) await this.follower.catchUp().catch(() => {});
    await this.scribe.close();
    await this.duty.close();
    await this.peers.close();
    this.follower.close();
  }

  async #takeUp({ dispatcher, journal }: Traffic): Promise<void> {
    await dispatcher.start().catch((cause: unknown) => {
      if (this.duty.held && journal.writable) this.emit("trouble", "Taking up the duty", cause);
    });
  }
}
