import { render } from "preact";
import { io } from "socket.io-client";
import { App } from "./app.tsx";
import "./base.css";
import "./layout.css";
import "./panel.css";
import "./time-bar.css";

render(<App socket={io({ transports: ["websocket", "polling"], tryAllTransports: true })} />, document.body);
