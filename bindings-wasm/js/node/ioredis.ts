// Plugs the engine in under ioredis, in the place of a socket.

import { type IoredisOptions, RECONNECT_DELAY_MS } from "../clients.js";
import type { Engine } from "../engine.js";
import { soon } from "../soon.js";
import { Connection } from "./connection.js";
import { setImmediate } from "./timers.js";

/** How many replies may go out before timers and I/O get a turn, so a busy client starves nothing. */
const REPLIES_PER_TURN = 128;

let repliesInTurn = 0;

/** With the methods of a socket that ioredis and BullMQ call. */
class SocketLike extends Connection {
  connecting = true;
  setNoDelay = (): this => this;
  setKeepAlive = (): this => this;
  setTimeout = (): this => this;
  ref = (): this => this;
  unref = (): this => this;

  constructor(engine: Engine) {
    super(engine, (host) => host.connectEmbedded());
    this.allowHalfOpen = false;
    // With one that is connected already, ioredis would wait for a tick that fake timers hold back.
    setImmediate(() => {
      this.connecting = false;
      if (this.destroyed || this.writableEnded) return;
      this.emit("connect");
      this.emit("secureConnect");
    });
  }

  /** A turn of the event loop costs more than most commands. */
  protected override later(work: () => void): void {
    if (repliesInTurn++ === 0) setImmediate(() => (repliesInTurn = 0));
    if (repliesInTurn <= REPLIES_PER_TURN) soon(work);
    else setImmediate(work);
  }
}

/** @internal */
export function ioredisOptions(engine: Engine): IoredisOptions {
  engine.drive(() => undefined);

  class Connector {
    #stream: SocketLike | undefined;

    check(): boolean {
      return true;
    }

    async connect(): Promise<SocketLike> {
      return (this.#stream = new SocketLike(engine));
    }

    disconnect(): void {
      // Nobody reads from one that is still connecting, so its end would never be seen.
      if (this.#stream?.connecting) this.#stream.destroy();
      else this.#stream?.end();
    }
  }

  return {
    Connector: Connector as new () => never,
    // A client of a closed database gives up, and so lets the process end.
    retryStrategy: () => (engine.isOpen ? RECONNECT_DELAY_MS : null),
  };
}
