import type { Session } from "../../../backend/protocol/keys.ts";
import { isStaff, signIn, signOut } from "../../api/keys.ts";
import { get, presentToken, Refusal, request } from "../../api/requests.ts";
import { shelf } from "./shelf.ts";

const mayDrive = (holder: Session) => isStaff(holder) || ["driver", "fleet", "phone"].includes(holder.role ?? "");
const pairingTokenIn = (pasted: string) => /flp_[\w-]+/.exec(pasted)?.[0];

export interface Pairing {
  token: string;
  vehicle: string;
}

/**
 * Whether the server lets this phone drive. The browser holds a key's session in a cookie, and the key is kept nowhere.
 * A pairing's token, which is good for much less, is kept on the phone.
 */
export class Access {
  /** Unknown until the server has answered, so that the app still opens with no network. */
  holder?: Session;
  /** A link's key that has not been taken: it failed, or the phone is somebody's already. */
  offer?: { key: string; error?: unknown };
  pairing?: Pairing;
  /** The dispatcher has ended the pairing. */
  unpaired = false;
  readonly #stored = shelf<Pairing>("pairing");
  readonly #onChange: (admitted: boolean) => void;
  #last: Promise<unknown> = Promise.resolve();
  #checking = false;

  /** `admitted` is true when the server has just begun to let the phone in, or as somebody else. */
  constructor(onChange: (admitted: boolean) => void) {
    this.#onChange = onChange;
    this.#pair(this.#stored.read());
  }

  get needsKey(): boolean {
    return this.holder !== undefined && !mayDrive(this.holder);
  }

  check(): void {
    if (this.#checking) return;
    this.#checking = true;
    void this.#ask(() => this.#whoAmI())
      .catch(() => {})
      .then(() => (this.#checking = false));
  }

  /** Anybody can send a link, and would see the trips that are made with its key. So it replaces none unasked. */
  async follow(key: string): Promise<void> {
    try {
      await this.#ask(async () => {
        const holder = (this.holder = await this.#whoAmI());
        if (key === this.pairing?.token) return holder;
        const isTaken = holder.keyId !== undefined && mayDrive(holder);
        this.offer = isTaken ? { key } : undefined;
        return isTaken ? holder : this.#enter(key);
      });
    } catch (error) {
      this.offer = { key, error };
      this.#onChange(false);
    }
  }

  async signIn(key: string): Promise<void> {
    await this.#ask(() => this.#enter(key));
    this.decline();
  }

  /** On the server's own machine, the phone is still let in afterwards. */
  async signOut(): Promise<void> {
    const wasPaired = this.pairing !== undefined;
    this.#pair(undefined);
    if (wasPaired) this.#onChange(false);
    await this.#ask(() => (wasPaired ? this.#whoAmI() : signOut().then(() => this.#whoAmI())));
  }

  decline(): void {
    this.offer = undefined;
    this.#onChange(false);
  }

  async #whoAmI(): Promise<Session> {
    try {
      return await get<Session>("/v1/session");
    } catch (error) {
      if (!this.pairing || !(error instanceof Refusal && error.problem.code === "unauthorized")) throw error;
      this.#pair(undefined);
      this.unpaired = true;
      this.#onChange(false);
      return get<Session>("/v1/session");
    }
  }

  async #enter(pasted: string): Promise<Session> {
    const token = pairingTokenIn(pasted);
    const holder = await (token
      ? request<Session>("/v1/session", { headers: { authorization: `Bearer ${token}` } })
      : signIn(pasted));
    this.#pair(token && holder.vehicle !== undefined ? { token, vehicle: holder.vehicle } : undefined);
    this.unpaired = false;
    return holder;
  }

  #pair(pairing: Pairing | undefined): void {
    this.pairing = pairing;
    this.#stored.write(pairing);
    presentToken(pairing?.token);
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
