// One tab's end of a shared database. It also stands for election, and leads when it is chosen.

import type { Transport } from "../client.js";
import type { Engine } from "../engine.js";
import { ClosedError, ReplyError } from "../errors.js";
import type { Decode } from "../reply.js";
import type { Word } from "../request.js";
import { lead } from "./leader.js";
import { holdLock, storageName, whenFree } from "./locks.js";
import { Memento } from "./memento.js";
import {
  type Announcement,
  type Bytes,
  type Request,
  type Response,
  address,
  leaderGone,
  toError,
} from "./messages.js";
import { browser } from "./platform.js";
import { startEngine } from "./start.js";

interface Call {
  resolve(bytes: Bytes | void): void;
  reject(error: Error): void;
}

interface Subscription {
  readonly words: readonly Word[];
  receive(bytes: Bytes): void;
}

function decodeAll<T>(bytes: Bytes, decode: Decode<T>): T {
  return decode({ bytes, text: browser.textReader(bytes.buffer) }, 0, bytes.length);
}

export class SharedTransport implements Transport {
  readonly isRemote = true;
  readonly #name: string;
  readonly #id = crypto.randomUUID();
  readonly #common: BroadcastChannel;
  readonly #inbox: BroadcastChannel;
  readonly #life = new AbortController();
  #leader: { readonly term: string; readonly channel: BroadcastChannel } | undefined;
  #hasHadLeader = false;
  /** While this tab leads. */
  #engine: Engine | undefined;
  /** Calls that have been sent, and calls that wait for a leader. */
  readonly #sent = new Map<number, Call>();
  readonly #unsent: (() => void)[] = [];
  readonly #subscriptions = new Map<number, Subscription>();
  readonly #memento = new Memento();
  #lastId = 0;

  static async join(path: string, settings: Map<string, string>): Promise<SharedTransport> {
    const tab = new SharedTransport(storageName(path));
    const unlock = await holdLock(address(tab.#name, tab.#id), {});
    tab.#life.signal.addEventListener("abort", () => unlock?.());
    tab.#common.postMessage(null satisfies Announcement);
    tab.#campaign(path, settings).catch((error: unknown) => tab.#end(error as Error));
    await tab.#whenLed(async () => undefined);
    return tab;
  }

  private constructor(name: string) {
    this.#name = name;
    this.#common = new BroadcastChannel(address(name));
    this.#common.addEventListener("message", ({ data }: MessageEvent<Announcement>) => {
      if (data !== null && data !== this.#leader?.term) this.#follow(data);
    });
    this.#inbox = new BroadcastChannel(address(name, this.#id));
    this.#inbox.addEventListener("message", ({ data }) => this.#receive(data));
  }

  run(words: readonly Word[], decode: Decode): Promise<unknown> {
    return this.#whenLed(async () => {
      if (!this.#memento.admit(words)) return this.#giveUp("DISCARD");
      const reply = await this.#ask({ kind: "run", words }, decode);
      this.#memento.noteSuccess(words);
      return reply;
    });
  }

  transact(commands: readonly (readonly Word[])[], decode: Decode): Promise<unknown> {
    return this.#whenLed(async () => {
      if (!this.#memento.admitTransaction(commands)) return this.#giveUp("UNWATCH");
      return this.#ask({ kind: "transact", commands }, decode);
    });
  }

  async subscribe<T>(
    words: readonly Word[],
    decode: Decode<T>,
    receive: (pushes: T) => void,
  ): Promise<() => void> {
    const id = ++this.#lastId;
    await this.#whenLed(() => {
      this.#subscriptions.set(id, { words, receive: (bytes) => receive(decodeAll(bytes, decode)) });
      return this.#send({ kind: "subscribe", words }, id);
    }).catch((error: unknown) => {
      this.#subscriptions.delete(id);
      throw error;
    });
    return () => {
      this.#subscriptions.delete(id);
      this.#post({ kind: "unsubscribe", subscription: id }, 0);
    };
  }

  async flush(): Promise<void> {
    await this.#whenLed(() => this.#send({ kind: "flush" }));
  }

  exportRdb(): Promise<Bytes> {
    return this.#whenLed(() => this.#send({ kind: "exportRdb" }) as Promise<Bytes>);
  }

  async importRdb(rdb: Uint8Array): Promise<void> {
    await this.#whenLed(() => this.#send({ kind: "importRdb", rdb }));
  }

  async close(isForced: boolean): Promise<void> {
    // Calls that were made before this one get their replies.
    await this.flush().catch(() => undefined);
    const reason = new ClosedError("the database is closed");
    // Its term ends with the engine, and it must not stand again.
    const end = (): void => this.#end(reason);
    const engine = this.#engine;
    engine?.endListeners.add(end);
    await engine?.close(isForced).finally(() => engine.endListeners.delete(end));
    end();
  }

  /** Leads whenever it can. After a crash of the engine, some tab starts a new one. */
  async #campaign(path: string, settings: Map<string, string>): Promise<void> {
    const { signal } = this.#life;
    for (let resign; (resign = await holdLock(address(this.#name), { signal })); ) {
      try {
        this.#engine = await startEngine(path, settings, this.#hasHadLeader);
        if (signal.aborted) await this.#engine.close(true);
        else await lead(this.#name, this.#engine);
      } finally {
        this.#engine = undefined;
        resign();
      }
    }
  }

  #follow(term: string): void {
    this.#loseLeader();
    this.#leader = { term, channel: new BroadcastChannel(address(this.#name, term)) };
    this.#hasHadLeader = true;
    whenFree(address(this.#name, term), this.#life.signal, () => {
      if (this.#leader?.term !== term) return;
      this.#loseLeader();
      // That announcement may have been a late one, which displaced the living leader's.
      this.#common.postMessage(null satisfies Announcement);
    });
    for (const words of this.#memento.restore()) this.#post({ kind: "run", words }, 0);
    for (const [id, { words }] of this.#subscriptions) this.#post({ kind: "subscribe", words }, id);
    for (const send of this.#unsent.splice(0)) send();
  }

  #loseLeader(reason: Error = leaderGone()): void {
    this.#leader?.channel.close();
    this.#leader = undefined;
    for (const call of this.#sent.values()) call.reject(reason);
    this.#sent.clear();
  }

  #end(reason: Error): void {
    if (this.#life.signal.aborted) return;
    this.#life.abort(reason);
    this.#loseLeader(reason);
    this.#common.close();
    this.#inbox.close();
    for (const send of this.#unsent.splice(0)) send();
  }

  /** Calls `send`, now or when there is a leader. Calls keep their order. */
  #whenLed<T>(send: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const { signal } = this.#life;
      const go = (): void => (signal.aborted ? reject(signal.reason) : resolve(send()));
      if (this.#leader || signal.aborted) go();
      else this.#unsent.push(go);
    });
  }

  async #giveUp(command: string): Promise<null> {
    await this.#send({ kind: "run", words: [command] });
    return null;
  }

  async #ask(request: Request, decode: Decode): Promise<unknown> {
    const reply = decodeAll((await this.#send(request)) as Bytes, decode);
    if (reply instanceof ReplyError) throw reply;
    return reply;
  }

  #send(request: Request, id = ++this.#lastId): Promise<Bytes | void> {
    return new Promise((resolve, reject) => {
      this.#post(request, id);
      this.#sent.set(id, { resolve, reject });
    });
  }

  /** Nobody waits for the response to id 0. */
  #post(request: Request, id: number): void {
    this.#leader?.channel.postMessage({ ...request, tab: this.#id, id });
  }

  #receive(response: Response): void {
    if (response.kind === "pushes") {
      return this.#subscriptions.get(response.id)?.receive(response.bytes);
    }
    const call = this.#sent.get(response.id);
    this.#sent.delete(response.id);
    if (response.kind === "result") call?.resolve(response.bytes);
    else call?.reject(toError(response.failure));
  }
}
