import { render } from "preact";
import { useState } from "preact/hooks";
import type { ClockReading } from "../../backend/protocol/clock.ts";
import type { MapSummary } from "../../backend/protocol/map.ts";
import logo from "../logo.svg?no-inline";
import "./docs.css";
import { operationsOf, type ApiDocument, type Operation, type SocketMessage } from "./document.ts";
import { Introduction } from "./introduction.tsx";
import { MessageRow } from "./message.tsx";
import { OperationRow } from "./operation.tsx";
import type { Setting } from "./sample.ts";

function Page({ setting, operations }: { setting: Setting; operations: Operation[] }) {
  const { info, tags, "x-socket-messages": messages } = setting.api;
  const [search, setSearch] = useState("");
  // Only in memory, so that it is gone with the tab.
  const [key, setKey] = useState("");
  const words = search.toLowerCase().split(/\s+/);
  const found = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const fits = ({ method, path, summary, tags }: Operation) => found(`${method} ${path} ${summary} ${tags[0]}`);
  const messageFits = ({ name, summary }: SocketMessage) => found(`${name} ${summary} sockets subscriptions`);
  const groups = tags.map((tag) => ({ ...tag, members: operations.filter(({ tags }) => tags[0] === tag.name) }));
  return (
    <>
      <header>
        <a href="/" aria-label="The dashboard">
          <img src={logo} alt="" width={26} height={26} />
        </a>
        <h1>
          Forelane API <span class="hint">{info.version}</span>
        </h1>
        <input
          type="search"
          aria-label="Find a route"
          placeholder="Find a route"
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
        <input
          type="password"
          aria-label="Key"
          placeholder="Key, if needed"
          autocomplete="off"
          onInput={({ currentTarget }) => setKey(currentTarget.value.trim())}
        />
      </header>
      <nav aria-label="Groups of routes">
        {groups
          .filter(({ members }) => members.some(fits))
          .map(({ name }) => (
            <a key={name} href={`#${name}`}>
              {name}
            </a>
          ))}
        {messages.some(messageFits) && <a href="#Sockets">Sockets</a>}
      </nav>
      <main>
        {search.trim() === "" && <Introduction markdown={info.description} />}
        {!operations.some(fits) && !messages.some(messageFits) && <p role="status">No route has all those words.</p>}
        {groups.map(({ name, description, members }) => (
          <section key={name} id={name} hidden={!members.some(fits)}>
            <h2>
              {name} <span class="hint">{description}</span>
            </h2>
            {members.map((one) => (
              <OperationRow key={one.operationId} operation={one} setting={setting} apiKey={key} hidden={!fits(one)} />
            ))}
          </section>
        ))}
        <section id="Sockets" hidden={!messages.some(messageFits)}>
          <h2>
            Sockets <span class="hint">Subscriptions, over socket.io</span>
          </h2>
          {messages.map((one) => (
            <MessageRow key={one.name} message={one} api={setting.api} hidden={!messageFits(one)} />
          ))}
        </section>
      </main>
    </>
  );
}

async function read<Answer>(path: string): Promise<Answer> {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return (await response.json()) as Answer;
}

const dark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => (document.documentElement.dataset.theme = dark.matches ? "dark" : "light");
dark.onchange = followSystem;
followSystem();

Promise.all([read<ApiDocument>("/openapi.json"), read<ClockReading>("/v1/clock"), read<MapSummary>("/v1/map")]).then(
  ([api, { now }, { bounds }]) =>
    render(<Page setting={{ api, now: Date.parse(now), bounds }} operations={operationsOf(api)} />, document.body),
  ({ message }: Error) =>
    render(<main>The routes could not be read: {message}. Load the page again.</main>, document.body),
);
