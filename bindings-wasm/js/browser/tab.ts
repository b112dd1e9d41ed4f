// One tab's end of a shared database. It also stands for election, and leads when it is chosen.

import type { Engine } from "../engine.js";
import { ClosedError, ReplyError } from "../errors.js";
import { MultiTracker } from "../multi-tracker.js";
import { type Decode, decodeAll } from "../reply.js";
import type { Word } from "../request.js";
import { onAbort } from "../signals.js";
import type { Terms, Transport } from "../transport.js";
import { Calls } from "./calls.js";
import { lead } from "./leader.js";
import { holdLock, storageName, whenFree } from "./locks.js";
import { Memento, refuseSelect } from "./memento.js";
import {
  type Announcement,
  type Bytes,
  type Delivery,
  type Reign,
  type Request,
  TAB,
  address,
  toError,
} from "./messages.js";
import { startEngine } from "./start.js";
import { Watchdog } from "./watchdog.js";

interface Subscription {
  readonly words: readonly Word[];
  receive(bytes: Bytes): void;
  onLost(reason: Error): void;
}

interface Sending {
  readonly id?: number;
  readonly signal?: AbortSignal | undefined;
  readonly standsAlone?: boolean;
}

export class SharedTransport implements Transport {
  readonly isRemote = true;
  readonly #name: string;
  readonly #id = TAB + crypto.randomUUID();
  readonly #common: BroadcastChannel;
  readonly #inbox: BroadcastChannel;
  readonly #life = new AbortController();
  readonly #watchdog: Watchdog;
  /** The last that it has followed. */
  #reign: Reign | undefined;
  /** To that leader, until it goes. */
  #channel: BroadcastChannel | undefined;
  /** This tab has the leader's lock. */
  #isChosen = false;
  /** While this tab leads. */
  #engine: Engine | undefined;
  /** Calls that have been sent, and calls that wait for a leader. */
  readonly #sent = new Calls((request) => this.#post({ kind: "received", request }));
  readonly #unsent = new Set<() => void>();
  readonly #subscriptions = new Map<number, Subscription>();
  /** The first follows calls as they are made, and the second as they are sent. */
  readonly #multi = new MultiTracker();
  readonly #memento = new Memento();
  #lastId = 0;

  static async join(path: string, settings: Map<string, string>): Promise<SharedTransport> {
    const tab = new SharedTransport(storageName(path));
    const unlock = await holdLock(address(tab.#name, tab.#id), {});
    tab.#life.signal.addEventListener("abort", () => unlock?.());
    tab.#announce("who leads?");
    tab.#campaign(path, settings).catch((error: unknown) => tab.#end(error as Error));
    await tab.#whenLed(async () => undefined);
    return tab;
  }

  private constructor(name: string) {
    this.#name = name;
    this.#watchdog = new Watchdog(
      name,
      this.#life.signal,
      () => this.#sent.size + this.#unsent.size > 0,
      () => (this.#isChosen ? this.#watchdog.noteSignOfLife() : this.#announce("who leads?")),
    );
    this.#common = new BroadcastChannel(address(name));
    this.#common.addEventListener("message", ({ data }) => this.#hear(data));
    this.#inbox = new BroadcastChannel(address(name, this.#id));
    this.#inbox.addEventListener("message", ({ data }) => this.#receive(data));
  }

  get isInMulti(): boolean {
    return this.#multi.isOpen;
  }

  run(words: readonly Word[], decode: Decode, { signal, watches }: Terms = {}): Promise<unknown> {
    signal?.throwIfAborted();
    this.#multi.note(words);
    return this.#whenLed(async () => {
      const { multi } = this.#memento;
      const wasInMulti = multi.isOpen;
      if (!this.#memento.admit(words)) {
        await this.#send({ kind: "run", words: ["DISCARD"] }, { standsAlone: false });
        return null;
      }
      const sending = { signal, standsAlone: !wasInMulti && !multi.isOpen };
      const reply = await this.#ask({ kind: "run", words, watches }, decode, sending);
      this.#memento.noteSuccess(words);
      return reply;
    }, signal);
  }

  watch(number: number, words: readonly Word[], signal?: AbortSignal): Promise<unknown> {
    return this.#whenLed(() => this.#send({ kind: "watch", number, words }, { signal }), signal);
  }

  endWatch(number: number): void {
    this.#post({ kind: "endWatch", number });
  }

  transact(commands: readonly (readonly Word[])[], decode: Decode, terms: Terms): Promise<unknown> {
    const { signal, watches } = terms;
    refuseSelect(commands);
    const ask = () => this.#ask({ kind: "transact", commands, watches }, decode, { signal });
    return this.#whenLed(ask, signal);
  }

  async subscribe<T>(
    words: readonly Word[],
    decode: Decode<T>,
    receive: (pushes: T) => void,
    onLost: (reason: Error) => void,
  ): Promise<() => void> {
    const id = ++this.#lastId;
    const end = (): void => {
      this.#subscriptions.delete(id);
      this.#post({ kind: "unsubscribe", request: id });
    };
    await this.#whenLed(() => {
      this.#subscriptions.set(id, { words, receive: (bytes) => receive(decodeAll(bytes, decode)), onLost });
      return this.#send({ kind: "subscribe", words }, { id });
    }).catch((error: unknown) => {
      end();
      throw error;
    });
    return end;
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
    for (;;) {
      const loss = new AbortController();
      const resign = await holdLock(address(this.#name), { signal }, () => loss.abort());
      if (!resign) return;
      this.#isChosen = true;
      try {
        const engine = await startEngine(path, settings, { waits: this.#reign !== undefined, loss });
        this.#engine = engine;
        loss.signal.addEventListener("abort", () => engine.abandon());
        if (loss.signal.aborted) engine.abandon();
        else if (signal.aborted) await engine.close(true);
        else await lead(this.#name, engine);
      } catch (error) {
        if (!loss.signal.aborted) throw error;
      } finally {
        [this.#engine, this.#isChosen] = [undefined, false];
        resign();
      }
    }
  }

  #announce(announcement: Announcement): void {
    this.#common.postMessage(announcement);
  }

  #hear(announcement: Announcement): void {
    if (announcement === "who leads?") {
      if (this.#isChosen && !this.#engine) this.#announce("preparing");
      return;
    }
    this.#watchdog.noteSignOfLife();
    if (announcement === "preparing") return;
    const { term } = announcement;
    const isOld = this.#reign?.term === term || this.#reign?.past.some(([id]) => id === term);
    if (!isOld) this.#follow(announcement);
  }

  #follow(reign: Reign): void {
    // One that still holds the lock of its term has been deposed, and may never have heard the calls.
    const unrun = this.#sent.settle(reign.past, this.#channel !== undefined);
    this.#channel?.close();
    [this.#reign, this.#channel] = [reign, new BroadcastChannel(address(this.#name, reign.term))];
    whenFree(address(this.#name, reign.term), this.#life.signal, () => {
      if (this.#reign !== reign) return;
      this.#channel?.close();
      this.#channel = undefined;
      // That announcement may have been a late one, which displaced the living leader's.
      this.#announce("who leads?");
    });
    for (const words of this.#memento.restore()) this.#post({ kind: "run", words });
    for (const [id, { words }] of this.#subscriptions) this.#post({ kind: "subscribe", words }, id);
    this.#post({ kind: "present" });
    for (const [id, call] of unrun) {
      call.term = reign.term;
      if (call.request.kind !== "subscribe") this.#post(call.request, id);
    }
    if (this.#memento.multi.isOpen) this.#post({ kind: "run", words: ["MULTI"] });
    for (const send of this.#unsent) send();
  }

  #end(reason: Error): void {
    if (this.#life.signal.aborted) return;
    this.#life.abort(reason);
    this.#channel?.close();
    this.#channel = undefined;
    this.#sent.rejectAll(reason);
    for (const { onLost } of this.#subscriptions.values()) onLost(reason);
    this.#common.close();
    this.#inbox.close();
    for (const send of this.#unsent) send();
  }

  /** Calls `send`, now or when there is a leader. Calls keep their order. */
  #whenLed<T>(send: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const life = this.#life.signal;
    if (life.aborted) return Promise.reject(life.reason);
    this.#watchdog.wake();
    if (this.#channel) return send();
    let giveUp!: () => void;
    const sending = new Promise<T>((resolve, reject) => {
      const go = (): void => {
        this.#unsent.delete(go);
        resolve(this.#whenLed(send));
      };
      giveUp = () => this.#unsent.delete(go) && reject(signal?.reason);
      this.#unsent.add(go);
    });
    return onAbort(signal, sending, giveUp);
  }

  async #ask(request: Request, decode: Decode, sending: Sending): Promise<unknown> {
    const reply = decodeAll((await this.#send(request, sending)) as Bytes, decode);
    if (reply instanceof ReplyError) throw reply;
    return reply;
  }

  /** Only the leader knows whether an abort has come in time, so the call still waits for its word. */
  #send(given: Request, sending: Sending = {}): Promise<Bytes | void> {
    const { id = ++this.#lastId, signal, standsAlone = true } = sending;
    const request = signal ? { ...given, hasSignal: true } : given;
    const answer = new Promise<Bytes | void>((resolve, reject) => {
      this.#post(request, id);
      this.#sent.add(id, { request, signal, standsAlone, term: this.#reign!.term, resolve, reject });
    });
    return onAbort(signal, answer, () => this.#post({ kind: "cancel", request: id }));
  }

  /** Nobody waits for a response to id 0. */
  #post(request: Request, id = 0): void {
    this.#channel?.postMessage({ ...request, tab: this.#id, id });
  }

  #receive(delivery: Delivery): void {
    const isCurrent = delivery.term === this.#reign?.term;
    if (isCurrent) this.#watchdog.noteSignOfLife();
    const subscription = isCurrent ? this.#subscriptions.get(delivery.id) : undefined;
    if (delivery.kind === "pushes") return subscription?.receive(delivery.bytes);
    this.#sent.receive(delivery);
    if (delivery.kind !== "failure" || !subscription) return;
    this.#subscriptions.delete(delivery.id);
    subscription.onLost(toError(delivery.failure));
  }
}
