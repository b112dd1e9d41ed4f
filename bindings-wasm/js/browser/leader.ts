// One term of the tab that runs a shared database: it serves every tab, its own too.

import type { Engine } from "../engine.js";
import { Guest } from "./guest.js";
import { holdLock, whenFree } from "./locks.js";
import { type Announcement, type Envelope, address } from "./messages.js";
import { RollCall } from "./roll-call.js";
import type { IndexedStore } from "./store.js";

/** A tab that has slept through more terms cannot learn what became of its calls. */
const TERMS_ANNOUNCED = 16;
/** A tab's last messages may come after the news that it has gone. */
const FAREWELL_MS = 100;

/** Serves until the engine has gone. */
export async function lead(name: string, engine: Engine): Promise<void> {
  const store = engine.storage!.store as IndexedStore;
  const { id: term, past } = store.term!;
  const ended = new Promise<void>((resolve) => engine.endListeners.add(resolve));
  const unlock = await holdLock(address(name, term), {});
  const inbox = new BroadcastChannel(address(name, term));
  const common = new BroadcastChannel(address(name));
  const watches = new AbortController();
  const guests = new Map<string, Guest>();
  const departed = new Set<string>();

  const welcome = (tab: string): Guest => {
    const guest = new Guest(engine, store, address(name, tab));
    guests.set(tab, guest);
    whenFree(address(name, tab), watches.signal, () => {
      guest.stopWaiting();
      setTimeout(() => {
        guests.delete(tab);
        departed.add(tab);
        guest.leave();
      }, FAREWELL_MS);
    });
    return guest;
  };
  const serve = (request: Envelope): void => {
    const { tab } = request;
    if (!departed.has(tab)) void (guests.get(tab) ?? welcome(tab)).serve(request);
  };
  const rollCall = await RollCall.of(name, serve);
  inbox.addEventListener("message", ({ data }) => rollCall.admit(data));
  const reign: Announcement = { term, past: past.slice(-TERMS_ANNOUNCED) };
  common.addEventListener("message", ({ data }: MessageEvent<Announcement>) => {
    if (data === "who leads?") common.postMessage(reign);
  });
  common.postMessage(reign);

  await ended;
  rollCall.cancel();
  watches.abort();
  inbox.close();
  common.close();
  for (const guest of guests.values()) guest.leave();
  unlock?.();
}
