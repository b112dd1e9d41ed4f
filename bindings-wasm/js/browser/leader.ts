// One term of the tab that runs a shared database: it serves every tab, its own too.

import type { Engine } from "../engine.js";
import { asRaw } from "../reply.js";
import { Session } from "../session.js";
import { holdLock, whenFree } from "./locks.js";
import {
  type Announcement,
  type Bytes,
  type Envelope,
  type Response,
  address,
  leaderGone,
  toFailure,
} from "./messages.js";
import type { IndexedStore } from "./store.js";

/** Serves until the engine has gone. */
export async function lead(name: string, engine: Engine): Promise<void> {
  const term = crypto.randomUUID();
  const ended = new Promise<void>((resolve) => engine.endListeners.add(resolve));
  const unlock = await holdLock(address(name, term), {});
  const inbox = new BroadcastChannel(address(name, term));
  const common = new BroadcastChannel(address(name));
  const watches = new AbortController();
  const guests = new Map<string, Guest>();

  inbox.addEventListener("message", ({ data }: MessageEvent<Envelope>) => {
    let guest = guests.get(data.tab);
    if (!guest) {
      guests.set(data.tab, (guest = new Guest(engine, address(name, data.tab))));
      whenFree(address(name, data.tab), watches.signal, () => {
        guests.get(data.tab)?.leave();
        guests.delete(data.tab);
      });
    }
    void guest.serve(data);
  });
  const announce = (): void => common.postMessage(term satisfies Announcement);
  common.addEventListener("message", ({ data }) => data === null && announce());
  announce();

  await ended;
  watches.abort();
  inbox.close();
  common.close();
  for (const guest of guests.values()) guest.leave();
  unlock?.();
}

/** A tab, as the leader sees it. */
class Guest {
  readonly #engine: Engine;
  #channel: BroadcastChannel | undefined;
  #session: Session | undefined;
  readonly #subscriptions = new Map<number, () => void>();

  constructor(engine: Engine, channel: string) {
    this.#engine = engine;
    this.#channel = new BroadcastChannel(channel);
  }

  async serve(request: Envelope): Promise<void> {
    const { id } = request;
    const store = this.#engine.storage?.store as IndexedStore;
    const earlierAppends = store.appends;
    try {
      const outcome = this.#perform((this.#session ??= new Session(this.#engine)), request);
      const bytes = outcome instanceof Promise ? await outcome : outcome;
      // This tab may close at any moment, so a write is acknowledged only once it is stored.
      if (store.appends !== earlierAppends) await store.drain();
      this.#respond({ id, kind: "result", bytes });
    } catch (error) {
      const failure = toFailure(this.#engine.isOpen ? error : leaderGone());
      this.#respond({ id, kind: "failure", failure });
    }
  }

  leave(): void {
    this.#channel?.close();
    this.#channel = undefined;
    this.#session?.end();
  }

  #perform(session: Session, request: Envelope): Bytes | void | Promise<Bytes | void> {
    switch (request.kind) {
      case "run":
        return session.run(request.words, asRaw);
      case "transact":
        return session.transact(request.commands, asRaw);
      case "subscribe": {
        const { id, words } = request;
        const forward = (bytes: Bytes): void => this.#respond({ id, kind: "pushes", bytes });
        return void this.#subscriptions.set(id, session.subscribe(words, asRaw, forward));
      }
      case "unsubscribe":
        this.#subscriptions.get(request.subscription)?.();
        return void this.#subscriptions.delete(request.subscription);
      case "flush":
        return session.flush();
      case "exportRdb":
        return session.exportRdb();
      case "importRdb":
        return session.importRdb(request.rdb);
    }
  }

  #respond(response: Response): void {
    this.#channel?.postMessage(response);
  }
}
