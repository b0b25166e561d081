// First, so that a panel's own style sheet can overrule them.
import "./kit/tokens.css";
import "./kit/base.css";
import "./kit/parts.css";

import { render } from "preact";
import { io } from "socket.io-client";
import { App } from "./app.tsx";

render(<App socket={io({ transports: ["websocket", "polling"], tryAllTransports: true })} />, document.body);
