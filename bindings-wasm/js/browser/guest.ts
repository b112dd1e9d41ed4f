// A tab, as the leader sees it.

import type { Engine } from "../engine.js";
import { asRaw } from "../reply.js";
import { type Loan, Session } from "../session.js";
import { type Bytes, type Delivery, type Envelope, type Response, toFailure } from "./messages.js";
import type { IndexedStore } from "./store.js";
import { isFenced } from "./terms.js";

export class Guest {
  readonly #engine: Engine;
  readonly #store: IndexedStore;
  #channel: BroadcastChannel | undefined;
  #session: Session | undefined;
  /** These three are by the id of their request. */
  readonly #subscriptions = new Map<number, () => void>();
  readonly #waits = new Map<number, AbortController>();
  readonly #unreceived = new Map<number, Loan<Bytes>>();
  /** The appends that the tab has been told of as stored. */
  #confirmed = 0;

  constructor(engine: Engine, store: IndexedStore, channel: string) {
    this.#engine = engine;
    this.#store = store;
    this.#channel = new BroadcastChannel(channel);
  }

  async serve(request: Envelope): Promise<void> {
    const [{ id }, store] = [request, this.#store];
    const earlierAppends = store.appends;
    try {
      const session = (this.#session ??= new Session(this.#engine));
      const isLoan = request.kind === "run" && session.mayLend(request.words);
      if (isLoan || ("hasSignal" in request && request.hasSignal)) {
        this.#waits.set(id, new AbortController());
      }
      const signal = this.#waits.get(id)?.signal;
      let bytes = isLoan
        ? session.lend(request.words, asRaw, signal!).then((loan) => this.#note(id, loan))
        : this.#perform(session, request, signal);
      if (bytes instanceof Promise) {
        const hasBegun = store.appends !== earlierAppends || request.kind === "importRdb";
        if (hasBegun) this.#respond(id, { kind: "begun" });
        bytes = await bytes;
      }
      const settled = Math.max(earlierAppends, store.storedAppends, this.#confirmed);
      const appends = store.appends > settled ? store.appends : 0;
      this.#respond(id, { kind: "result", bytes, appends, isLoan });
      if (appends > 0) await this.#confirm(appends);
    } catch (error) {
      // Otherwise the tab learns from the next leader that its call has not run.
      if (this.#engine.isOpen) this.#respond(id, { kind: "failure", failure: toFailure(error) });
    } finally {
      this.#waits.delete(id);
    }
  }

  /** For a tab that has gone. */
  stopWaiting(): void {
    for (const wait of this.#waits.values()) wait.abort();
    for (const end of this.#subscriptions.values()) end();
  }

  leave(): void {
    this.#channel?.close();
    this.#channel = undefined;
    for (const loan of this.#unreceived.values()) loan.settle(false);
    this.#unreceived.clear();
    this.#session?.end();
  }

  #note(id: number, loan: Loan<Bytes>): Bytes {
    this.#unreceived.set(id, loan);
    return loan.reply;
  }

  /** This tab may close at any moment, so a write is acknowledged only once it is stored. */
  async #confirm(appends: number): Promise<void> {
    try {
      await this.#store.drain();
    } catch (error) {
      if (isFenced((error as Error).cause)) return this.#engine.abandon();
      // It has run, so its caller gets the true reply. Later writes and `flush` get the error.
    }
    if (appends <= this.#confirmed) return;
    this.#confirmed = Math.max(appends, this.#store.storedAppends);
    this.#respond(0, { kind: "stored", appends: this.#confirmed });
  }

  #perform(
    session: Session,
    request: Envelope,
    signal: AbortSignal | undefined,
  ): Bytes | void | Promise<Bytes | void> {
    switch (request.kind) {
      case "run":
        return session.run(request.words, asRaw, { signal, watches: request.watches });
      case "transact":
        return session.transact(request.commands, asRaw, { signal, watches: request.watches });
      case "watch":
        return session.watch(request.number, request.words, signal);
      case "endWatch":
        return session.endWatch(request.number);
      case "subscribe": {
        const { id, words } = request;
        const forward = (bytes: Bytes): void => this.#respond(id, { kind: "pushes", bytes });
        const onLost = (reason: Error): void => {
          // Otherwise the next leader is to restore it.
          if (!this.#subscriptions.delete(id) || !this.#engine.isOpen) return;
          this.#respond(id, { kind: "failure", failure: toFailure(reason) });
        };
        return void this.#subscriptions.set(id, session.subscribe(words, asRaw, forward, onLost));
      }
      case "unsubscribe":
        this.#subscriptions.get(request.request)?.();
        return void this.#subscriptions.delete(request.request);
      case "cancel":
        return this.#waits.get(request.request)?.abort();
      case "received":
        this.#unreceived.get(request.request)?.settle(true);
        return void this.#unreceived.delete(request.request);
      case "present":
        return undefined;
      case "flush":
        return session.flush();
      case "exportRdb":
        return session.exportRdb();
      case "importRdb":
        return session.importRdb(request.rdb);
    }
  }

  #respond(id: number, response: Response): void {
    if (id === 0 && response.kind !== "stored") return;
    this.#channel?.postMessage({ ...response, term: this.#store.term!.id, id } satisfies Delivery);
  }
}
