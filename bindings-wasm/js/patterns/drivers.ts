// The same few operations on a client of ioredis and on one of node-redis.

export type Word = string | number | Uint8Array;
export type Command = "get" | "unlink" | "eval" | "evalsha" | "blpop";

export interface Driver {
  call(command: Command, ...args: Word[]): Promise<unknown>;
  /** Another connection, with no timeout. It reports no outage, since the first one does. */
  duplicate(): Driver;
  /** Ends it at once. It may be called again. */
  disconnect(): void;
  onEnd(listener: () => void): void;
}

interface Emitter {
  on(event: string, listener: () => void): void;
}

interface Ioredis extends Emitter, Record<Command, (...args: Word[]) => Promise<unknown>> {
  readonly isCluster: boolean;
  readonly options: { redisOptions?: object };
  duplicate(...args: object[]): Ioredis;
  disconnect(): void;
}

type NodeRedisMethod = "get" | "unlink" | "eval" | "evalSha" | "blPop";

interface NodeRedis extends Emitter, Record<NodeRedisMethod, (...args: unknown[]) => Promise<unknown>> {
  readonly isOpen: boolean;
  readonly options?: { socket?: object };
  withTypeMapping(mapping: object): NodeRedis;
  duplicate(overrides: object): NodeRedis;
  connect(): Promise<unknown>;
  destroy(): unknown;
}

/** Neither library takes a plain Uint8Array. */
function toBuffer(bytes: Uint8Array): Uint8Array {
  const { Buffer } = globalThis as unknown as { Buffer: { from(bytes: Uint8Array): Uint8Array } };
  return Buffer.from(bytes);
}

function driveIoredis(client: Ioredis): Driver {
  return {
    call: (command, ...args) =>
      client[command](...args.map((arg) => (typeof arg === "object" ? toBuffer(arg) : arg))),
    duplicate() {
      const patient = { commandTimeout: undefined, socketTimeout: undefined };
      const copy = client.isCluster
        ? client.duplicate([], {
            enableOfflineQueue: true,
            redisOptions: { ...client.options.redisOptions, ...patient },
          })
        : client.duplicate({ enableOfflineQueue: true, ...patient });
      copy.on("error", () => undefined);
      return driveIoredis(copy);
    },
    disconnect: () => client.disconnect(),
    onEnd: (listener) => client.on("end", listener),
  };
}

/** It uses the typed methods, which alone apply `keyPrefix` and find a cluster's node. */
function driveNodeRedis(client: NodeRedis, connecting?: Promise<unknown>): Driver {
  const plain = client.withTypeMapping({});
  return {
    async call(command, ...args) {
      if (connecting) await connecting;
      const [first, second, ...rest] = args.map((arg) =>
        typeof arg === "object" ? toBuffer(arg) : String(arg),
      );
      if (command === "get" || command === "unlink") return plain[command](first);
      if (command === "blpop") return plain.blPop(first, Number(second));
      const keys = rest.splice(0, Number(second));
      return plain[command === "eval" ? "eval" : "evalSha"](first, { keys, arguments: rest });
    },
    duplicate() {
      const socket = client.options?.socket && { ...client.options.socket, socketTimeout: undefined };
      const copy = client.duplicate({ commandOptions: { timeout: undefined }, ...(socket && { socket }) });
      copy.on("error", () => undefined);
      return driveNodeRedis(copy, copy.connect());
    },
    disconnect: () => void (client.isOpen && client.destroy()),
    onEnd(listener) {
      // The second is a cluster's.
      for (const event of ["end", "disconnect"]) client.on(event, listener);
    },
  };
}

/** Undefined for a client of neither. */
export function driverFor(client: object): Driver | undefined {
  if (!("duplicate" in client)) return undefined;
  if ("evalsha" in client) return driveIoredis(client as Ioredis);
  return "withTypeMapping" in client ? driveNodeRedis(client as NodeRedis) : undefined;
}
