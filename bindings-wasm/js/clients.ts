// How Redis clients reach a database in Node. The types are the same on every platform, since
// TypeScript cannot tell what a bundle is for.

export interface IoredisOptions {
  /** ioredis's type for a connector has private members, which only `never` can satisfy. */
  Connector: new () => never;
  retryStrategy(): number | null;
}

export interface NodeRedisOptions {
  socket: { path: string; tls: false; reconnectStrategy(): number | false };
}

/** A TCP address, in which port 0 is any free one, or the path of a unix socket. */
export type ListenOptions = { host?: string; port?: number } | { path: string };

/** In a browser, each of these fails with a `RuddleError`. */
export interface ClientAccess {
  /** Options for ioredis 5 or 6, or for BullMQ, whose clients then connect within this process. */
  ioredisOptions(): IoredisOptions;

  /** Options for node-redis's `createClient`, whose clients then connect with no port. */
  nodeRedisOptions(): NodeRedisOptions;

  /**
   * Accepts connections until `close`, and resolves to their URL. Unless `options` say otherwise,
   * it takes a free TCP port on 127.0.0.1. If no password is set, the URL has one that is made up.
   */
  listen(options?: ListenOptions): Promise<string>;
}

/** The same for a shared folder, whose socket stays the same whichever process holds it. */
export interface SharedClientAccess {
  /** Options for ioredis, or for BullMQ. */
  ioredisOptions(): { path: string; retryStrategy(): number | null };

  /** Options for node-redis's `createClient`. */
  nodeRedisOptions(): NodeRedisOptions;

  /** Resolves to the socket's `unix://` URL. */
  listen(): Promise<string>;
}

export const RECONNECT_DELAY_MS = 50;
