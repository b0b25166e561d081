import type { Session } from "../../../backend/protocol/keys.ts";
import { isStaff, signIn, signOut } from "../../api/keys.ts";
import { get } from "../../api/requests.ts";

const mayDrive = (holder: Session) => isStaff(holder) || holder.role === "driver" || holder.role === "fleet";

/** Whether the server lets this phone drive. The browser holds the session in a cookie, and the key is kept nowhere. */
export class Access {
  /** Unknown until the server has answered, so that the app still opens with no network. */
  holder?: Session;
  /** A link's key that has not been taken: it failed, or the phone is somebody's already. */
  offer?: { key: string; error?: unknown };
  readonly #onChange: (admitted: boolean) => void;
  #last: Promise<unknown> = Promise.resolve();
  #checking = false;

  /** `admitted` is true when the server has just begun to let the phone in, or as somebody else. */
  constructor(onChange: (admitted: boolean) => void) {
    this.#onChange = onChange;
  }

  get needsKey(): boolean {
    return this.holder !== undefined && !mayDrive(this.holder);
  }

  check(): void {
    if (this.#checking) return;
    this.#checking = true;
    void this.#ask(() => get<Session>("/v1/session"))
      .catch(() => {})
      .then(() => (this.#checking = false));
  }

  /** Anybody can send a link, and would see the trips that are made with its key. So it replaces none unasked. */
  async follow(key: string): Promise<void> {
    try {
      await this.#ask(async () => {
        const holder = (this.holder = await get<Session>("/v1/session"));
        const isTaken = holder.keyId !== undefined && mayDrive(holder);
        this.offer = isTaken ? { key } : undefined;
        return isTaken ? holder : signIn(key);
      });
    } catch (error) {
      this.offer = { key, error };
      this.#onChange(false);
    }
  }

  async signIn(key: string): Promise<void> {
    await this.#ask(() => signIn(key));
    this.decline();
  }

  /** On the server's own machine, the phone is still let in afterwards. */
  async signOut(): Promise<void> {
    await this.#ask(() => signOut().then(() => get<Session>("/v1/session")));
  }

  decline(): void {
    this.offer = undefined;
    this.#onChange(false);
  }

  /** One at a time, so that an old answer cannot undo a newer one. */
  #ask(ask: () => Promise<Session>): Promise<void> {
    const asked = this.#last.then(async () => {
      const holder = await ask();
      const before = this.holder;
      this.holder = holder;
      this.#onChange(mayDrive(holder) && (before?.keyId !== holder.keyId || before?.local !== holder.local));
    });
    this.#last = asked.catch(() => {});
    return asked;
  }
}
