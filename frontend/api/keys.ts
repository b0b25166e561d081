import type { Session } from "../../backend/protocol/keys.ts";
import { post, send } from "./requests.ts";

/** People paste what stands around a key too: the terminal's line, quotes, or a whole link. */
export const signIn = (pasted: string) =>
  post<Session>("/v1/session", { key: /flk_[\w-]+/.exec(pasted)?.[0] ?? pasted });

export const signOut = () => send<Session>("DELETE", "/v1/session");

/** Whether the caller may see trips and change roads. */
export const isStaff = (session?: Session) => session?.role === "admin" || session?.role === "operator";
