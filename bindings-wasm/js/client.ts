// All that a database offers for commands, whether its engine is here or in another tab.

import { Form } from "./commands/form.js";
import { Methods, RUN } from "./commands/methods.js";
import {
  type Arrange,
  type Page,
  type ScanOptions,
  scan,
  scanAsync,
  singly,
  withScores,
  withValues,
} from "./commands/scan.js";
import { type Commands, FORMS } from "./commands/table.js";
import { QueuedCommands, type Transaction } from "./commands/transaction.js";
import type { List, Now, Scored } from "./commands/types.js";
import { wrongType } from "./errors.js";
import { type Decode, type Reply, asBytes, asPushes, asText } from "./reply.js";
import { type Argument, type Word, toWords } from "./request.js";

type Timing = "sync" | "async";
type Items<M extends Timing, T> = M extends "async" ? AsyncGenerator<T, void> : Generator<T, void>;

export interface Subscription {
  /** Ends it. Its listener is not called again. */
  unsubscribe(): void;
}

/** The commands of a database. A stored string is an `S`. */
export interface Client<S = string, M extends Timing = "sync"> extends Commands<S, M> {
  /**
   * Runs any command and returns its reply, or throws a `ReplyError`.
   *
   * A command that has to wait, as BLPOP does on an empty list, returns a promise instead, and
   * other calls go on meanwhile. So `await` any command that may block.
   */
  call(
    command: string,
    ...args: Argument[]
  ): M extends "async" ? Promise<Reply<S>> : Reply<S> | Promise<Reply<S>>;

  /** Begins a transaction. Nothing runs before its `exec`. */
  multi(): Transaction<S, [], M extends "async" ? true : false>;

  /** Calls `listener` with each message on these channels, in order, and never within a command. */
  subscribe(
    channels: List<Argument>,
    listener: (message: S, channel: S) => void,
  ): Now<M, Subscription>;

  /** The same for the channels that match glob patterns. */
  psubscribe(
    patterns: List<Argument>,
    listener: (message: S, channel: S) => void,
  ): Now<M, Subscription>;

  /** Visits every key, a few at a time. */
  scanIterator(options?: ScanOptions & { type?: string }): Items<M, S>;
  hscanIterator(key: Argument, options?: ScanOptions): Items<M, [field: S, value: S]>;
  sscanIterator(key: Argument, options?: ScanOptions): Items<M, S>;
  zscanIterator(key: Argument, options?: ScanOptions): Items<M, Scored<S>>;
}

/** A `Session`, or one in another tab, all of whose methods return promises. */
export interface Transport {
  readonly isRemote?: true;
  run(words: readonly Word[], decode: Decode): unknown;
  /** A shortcut for GET, which gives undefined if the command has to be run after all. */
  readString?(key: string, isBinary: boolean): unknown;
  transact(commands: readonly (readonly Word[])[], decode: Decode): unknown;
  subscribe<T>(
    words: readonly Word[],
    decode: Decode<T>,
    receive: (pushes: T) => void,
  ): (() => void) | Promise<() => void>;
  flush(): Promise<void>;
  exportRdb(): Promise<Uint8Array<ArrayBuffer>>;
  importRdb(rdb: Uint8Array): Promise<void>;
}

type Listener = (message: unknown, channel: unknown) => void;
type ScanMethod = "scan" | "hscan" | "sscan" | "zscan";

const GET = new Form("get", FORMS.get as string);

export class TransportClient extends Methods {
  readonly #transport: Transport;
  readonly #decode: Decode;

  constructor(transport: Transport, decode: Decode) {
    super();
    this.#transport = transport;
    this.#decode = decode;
  }

  override [RUN](form: Form, args: readonly unknown[]): unknown {
    const decode = form.isBinary ? asBytes : this.#decode;
    if (!this.#transport.isRemote && !form.mayBlock(args)) {
      return this.#transport.run(form.words(args), decode);
    }
    return this.#runLater(() => form.words(args), decode);
  }

  get(...args: unknown[]): unknown {
    const key = args[0];
    const isPlain = args.length === 1 && typeof key === "string";
    const value = isPlain ? this.#transport.readString?.(key, this.#decode !== asText) : undefined;
    return value === undefined ? this[RUN](GET, args) : value;
  }

  call(command: string, ...args: Argument[]): unknown {
    if (this.#transport.isRemote) return this.#runLater(() => toWords(command, args), this.#decode);
    return this.#transport.run(toWords(command, args), this.#decode);
  }

  /** Makes a rejection of any error. */
  async #runLater(words: () => Word[], decode: Decode): Promise<unknown> {
    return this.#transport.run(words(), decode);
  }

  multi(): QueuedCommands {
    const transact = this.#transport.transact.bind(this.#transport);
    return new QueuedCommands(transact, this.#decode !== asText);
  }

  subscribe(channels: List<Argument>, listener: Listener): unknown {
    return this.#subscribe("subscribe", channels, listener);
  }

  psubscribe(patterns: List<Argument>, listener: Listener): unknown {
    return this.#subscribe("psubscribe", patterns, listener);
  }

  #subscribe(command: string, names: List<Argument>, listener: Listener): unknown {
    if (typeof listener !== "function") throw wrongType("the listener", "a function", listener);
    const words = toWords(command, Array.isArray(names) ? names : [names]);
    let isActive = true;
    const stop = this.#transport.subscribe(words, asPushes(this.#decode !== asText), (pushes) => {
      for (const push of pushes as unknown[][]) {
        // A task each, so that a listener that throws loses no other message.
        queueMicrotask(() => isActive && listener(push.at(-1), push.at(-2)));
      }
    });
    const wrap = (end: () => void): Subscription => ({
      unsubscribe() {
        isActive = false;
        end();
      },
    });
    return stop instanceof Promise ? stop.then(wrap) : wrap(stop);
  }

  scanIterator(options?: ScanOptions): unknown {
    return this.#scan("scan", [], options, singly);
  }

  hscanIterator(key: Argument, options?: ScanOptions): unknown {
    return this.#scan("hscan", [key], options, withValues);
  }

  sscanIterator(key: Argument, options?: ScanOptions): unknown {
    return this.#scan("sscan", [key], options, singly);
  }

  zscanIterator(key: Argument, options?: ScanOptions): unknown {
    return this.#scan("zscan", [key], options, withScores);
  }

  #scan(name: ScanMethod, key: Argument[], options: unknown, arrange: Arrange): unknown {
    const methods = this as unknown as Record<ScanMethod, (...args: unknown[]) => unknown>;
    const fetch = (cursor: Argument): Page & Promise<Page> =>
      methods[name](...key, cursor, options) as Page & Promise<Page>;
    return this.#transport.isRemote ? scanAsync(fetch, arrange) : scan(fetch, arrange);
  }
}
