// Plugs the engine in under ioredis, in the place of a socket.

import type { Engine } from "../engine.js";
import { Connection } from "./connection.js";

export interface IoredisOptions {
  /** ioredis's type for a connector has private members, which only `never` can satisfy. */
  Connector: new () => never;
  retryStrategy(): number | null;
}

const RECONNECT_DELAY_MS = 50;

/** With the methods of a socket that ioredis and BullMQ call. */
class SocketLike extends Connection {
  setNoDelay = (): this => this;
  setKeepAlive = (): this => this;
  setTimeout = (): this => this;
  ref = (): this => this;
  unref = (): this => this;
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
      const stream = new SocketLike(engine, (host) => host.connectEmbedded());
      stream.allowHalfOpen = false;
      return (this.#stream = stream);
    }

    disconnect(): void {
      this.#stream?.end();
    }
  }

  return {
    Connector: Connector as new () => never,
    // A client of a closed database gives up, and so lets the process end.
    retryStrategy: () => (engine.isOpen ? RECONNECT_DELAY_MS : null),
  };
}
