// What `openShared` gives in Node.

import { type NodeRedisOptions, RECONNECT_DELAY_MS } from "../../clients.js";
import { TransportDatabase } from "../../database.js";
import { ClosedError, RuddleError } from "../../errors.js";
import { TaskCustody } from "../../watches/by-task.js";
import { lastingPath } from "../sockets.js";
import { Attachment } from "./attachment.js";
import { DOOR } from "./door.js";
import type { Opening } from "./opening.js";
import { GuestTransport } from "./transport.js";

/** @internal */
export class GuestDatabase extends TransportDatabase {
  readonly #opening: Opening;
  readonly #transport: GuestTransport;
  readonly #custody: TaskCustody;

  static async open(opening: Opening): Promise<GuestDatabase> {
    return new GuestDatabase(opening, new GuestTransport(await Attachment.open(opening)));
  }

  private constructor(opening: Opening, transport: GuestTransport) {
    const custody = new TaskCustody();
    super(transport, custody);
    this.#opening = opening;
    this.#transport = transport;
    this.#custody = custody;
  }

  ioredisOptions(): { path: string; retryStrategy(): number | null } {
    const retryStrategy = () => (this.#transport.isOpen ? RECONNECT_DELAY_MS : null);
    return { path: this.#door(), retryStrategy };
  }

  nodeRedisOptions(): NodeRedisOptions {
    const reconnectStrategy = () => this.#transport.isOpen && RECONNECT_DELAY_MS;
    return { socket: { path: this.#door(), tls: false, reconnectStrategy } };
  }

  async listen(options?: unknown): Promise<string> {
    if (options !== undefined) {
      throw new TypeError("a shared database listens only on its folder's socket, so it takes no options");
    }
    return `unix://${this.#door()}`;
  }

  override async close(options?: { force?: boolean }): Promise<void> {
    await this.#transport.close(options?.force === true);
    this.#custody.close();
  }

  #door(): string {
    const { file, isExclusive, isReadOnly } = this.#opening;
    if (!this.#transport.isOpen) throw new ClosedError("the database is closed");
    if (isExclusive || isReadOnly) {
      const option = isExclusive ? "exclusive" : "readOnly";
      throw new RuddleError(`under '${option}' there is no socket for clients`);
    }
    return lastingPath(file + DOOR);
  }
}
