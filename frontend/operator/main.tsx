// First, so that a panel's own style sheet can overrule them.
import "./kit/tokens.css";
import "./kit/base.css";
import "./kit/parts.css";

import { render } from "preact";
import { Door } from "./access/door.tsx";

render(<Door />, document.body);
