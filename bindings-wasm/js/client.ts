// All that a database offers for commands, whether its engine is here or in another tab.

import { Form, isRecord } from "./commands/form.js";
import { type JsonCommands, asShaped } from "./commands/json.js";
import type { SearchCommands } from "./commands/search.js";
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
import type { List, Now, Scored, Spread } from "./commands/types.js";
import { wrongType } from "./errors.js";
import { type Decode, type Reply, asBytes, asRanking, asPushes, asText, isRanking } from "./reply.js";
import { type Argument, type Word, toWords } from "./request.js";
import { type WaitOptions, signalIn } from "./signals.js";
import { type Subscription, subscription } from "./subscription.js";
import type { Transport } from "./transport.js";
import { type Custody, OwnCustody, Watch } from "./watches/watch.js";

type Timing = "sync" | "async";
type Items<M extends Timing, T> = M extends "async" ? AsyncGenerator<T, void> : Generator<T, void>;

/** The commands of a database. A stored string is an `S`. */
export interface Client<S = string, M extends Timing = "sync"> extends Commands<S, M> {
  /** The JSON commands, which take and give plain values. */
  readonly json: JsonCommands<M>;
  /** The search commands. */
  readonly ft: SearchCommands<M>;

  /**
   * Runs any command and returns its reply, or throws a `ReplyError`.
   *
   * A command that has to wait, as BLPOP does on an empty list, returns a promise instead, and
   * other calls go on meanwhile. So `await` any command that may block.
   */
  call(
    command: string,
    ...args: Argument[] | [...Argument[], WaitOptions]
  ): M extends "async" ? Promise<Reply<S>> : Reply<S> | Promise<Reply<S>>;

  /** Watches keys for a later transaction, which is best begun on the handle that this returns. */
  watch(...keys: Spread<readonly Argument[]>): Now<M, Watcher<S, M>>;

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

/**
 * What `watch` gives: the database's commands, with a watch that no other task can end. Its
 * `multi().exec()` gives null if a watched key has changed, and like `unwatch` it ends the watch.
 */
export interface Watcher<S = string, M extends Timing = "sync"> extends Client<S, M> {
  /** The same commands and the same watch, with stored strings as `Uint8Array`s. */
  readonly bytes: Client<Uint8Array, M>;
}

type Listener = (message: unknown, channel: unknown) => void;
type ScanMethod = "scan" | "hscan" | "sscan" | "zscan";

const GET = new Form("get", FORMS.get as string);
const WATCH = new Form("watch", "WATCH 1");
const UNWATCH = new Form("unwatch", "UNWATCH");

/** Most commands are spared the pattern by their length. */
function concernsWatches(command: string): boolean {
  return command.length > 3 && /^(?:watch|unwatch|multi|exec|discard|reset)$/i.test(command);
}

/** Goes on with a value at once, and with a promise when it is fulfilled. */
function after<T>(value: unknown, next: (value: unknown) => T): T | Promise<T> {
  return value instanceof Promise ? value.then(next) : next(value);
}

export class TransportClient extends Methods {
  readonly #transport: Transport;
  readonly #decode: Decode;
  readonly #custody: Custody;

  constructor(transport: Transport, decode: Decode, custody: Custody) {
    super();
    this.#transport = transport;
    this.#decode = decode;
    this.#custody = custody;
  }

  override [RUN](form: Form, args: readonly unknown[]): unknown {
    const plain = form.isBinary ? asBytes : this.#decoder(form.isRanking);
    const decode = form.shape ? asShaped(form.shape) : plain;
    if (!this.#transport.isRemote && !form.mayBlock(args)) {
      return this.#transport.run(form.words(args), decode);
    }
    return this.#runLater(form, args, decode);
  }

  #decoder(ranks: boolean): Decode {
    // A console's client takes the reply as it comes.
    const givesValues = this.#decode === asText || this.#decode === asBytes;
    return ranks && givesValues ? asRanking(this.#decode === asBytes) : this.#decode;
  }

  /** Makes a rejection of any error. */
  async #runLater(form: Form, args: readonly unknown[], decode: Decode): Promise<unknown> {
    const [words, signal] = [form.words(args), form.signal(args)];
    return this.#transport.run(words, decode, signal && { signal });
  }

  /** As `work`, but in another tab's database any error is a rejection. */
  #attempt(work: () => unknown): unknown {
    return this.#transport.isRemote ? (async () => work())() : work();
  }

  get(...args: unknown[]): unknown {
    const key = args[0];
    const isPlain = args.length === 1 && typeof key === "string";
    const value = isPlain ? this.#transport.readString?.(key, this.#decode !== asText) : undefined;
    return value === undefined ? this[RUN](GET, args) : value;
  }

  call(command: string, ...args: unknown[]): unknown {
    return this.#transport.isRemote
      ? this.#attempt(() => this.#call(command, args))
      : this.#call(command, args);
  }

  #call(command: string, args: unknown[]): unknown {
    const last = args.at(-1);
    const hasOptions = typeof last === "object" && isRecord(last) && "signal" in last;
    const signal = hasOptions ? signalIn(args.pop(), command) : undefined;
    const words = toWords(command, args);
    if (concernsWatches(command)) return this.#control(words, signal);
    return this.#transport.run(words, this.#decoder(isRanking(command)), signal && { signal });
  }

  /** Runs a command that begins or ends a watch or a transaction. */
  #control(words: Word[], signal?: AbortSignal): unknown {
    const transport = this.#transport;
    const name = String(words[0]).toLowerCase();
    if (name === "watch") return after(this.#watch(words, signal)[1], () => "OK");
    const { isInMulti } = transport;
    const ends = isInMulti ? name === "exec" || name === "discard" : name === "unwatch";
    if (!ends && name !== "reset") return transport.run(words, this.#decode, { signal });
    return this.#conclude(undefined, signal, (watches) => {
      const terms = name === "exec" ? { signal, watches } : { signal };
      return transport.run(words, this.#decode, terms);
    });
  }

  /** Ends the caller's watches with `run`, which gets their numbers. */
  #conclude(
    commands: readonly Word[][] | undefined,
    signal: AbortSignal | undefined,
    run: (watches: number[]) => unknown,
  ): unknown {
    signal?.throwIfAborted();
    const watches = this.#custody.take(commands);
    if (watches.length === 0) return run([]);
    // This also keeps them from being collected while the transaction waits.
    const release = (): void => this.#custody.afterUse?.(watches);
    const tell = (reply: unknown): unknown =>
      reply === null ? after(this.#custody.afterConflict?.(), () => null) : reply;
    let outcome;
    try {
      outcome = run(watches.map(({ number }) => number));
    } finally {
      if (outcome instanceof Promise) outcome = outcome.finally(release);
      else release();
    }
    return after(outcome, tell);
  }

  watch(...args: unknown[]): unknown {
    return this.#attempt(() => {
      const [watch, reply] = this.#watch(WATCH.words(args));
      return after(reply, () => this.handleFor(watch, this.#transport, this.#decode));
    });
  }

  #watch(words: Word[], signal?: AbortSignal): [Watch, reply: unknown] {
    const watch = new Watch(this.#transport, words.slice(1));
    const reply = this.#transport.watch(watch.number, words, signal);
    this.#custody.add(watch);
    if (reply instanceof Promise) reply.catch(() => watch.end());
    return [watch, reply];
  }

  protected handleFor(watch: Watch, transport: Transport, decode: Decode): TransportClient {
    return new Handle(transport, decode, new OwnCustody(watch));
  }

  unwatch(...args: unknown[]): unknown {
    return this.#attempt(() => this.#control(UNWATCH.words(args)));
  }

  multi(): QueuedCommands {
    const transact = (commands: readonly Word[][], decode: Decode, options: unknown): unknown =>
      this.#attempt(() => {
        const signal = signalIn(options, "exec");
        return this.#conclude(commands, signal, (watches) =>
          this.#transport.transact(commands, decode, { signal, watches }),
        );
      });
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
    return subscription((deliver, onLost) => {
      const receive = (pushes: unknown[]): void => {
        for (const push of pushes) {
          // A subscription that a pause has held back is confirmed here.
          if (!Array.isArray(push) || typeof push.at(-1) === "number") continue;
          deliver(() => listener(push.at(-1), push.at(-2)));
        }
      };
      return this.#transport.subscribe(words, asPushes(this.#decode !== asText), receive, onLost);
    });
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

/** A `Watcher`. Its first use shows that the watch is not meant for a transaction on the database. */
class Handle extends TransportClient {
  readonly #transport: Transport;
  readonly #custody: OwnCustody;

  constructor(transport: Transport, decode: Decode, custody: OwnCustody) {
    super(transport, decode, custody);
    this.#transport = transport;
    this.#custody = custody;
  }

  get bytes(): Handle {
    this.#custody.claim();
    return new Handle(this.#transport, asBytes, this.#custody);
  }

  override [RUN](form: Form, args: readonly unknown[]): unknown {
    this.#custody.claim();
    return super[RUN](form, args);
  }

  override get(...args: unknown[]): unknown {
    this.#custody.claim();
    return super.get(...args);
  }

  override call(command: string, ...args: unknown[]): unknown {
    this.#custody.claim();
    return super.call(command, ...args);
  }

  override multi(): QueuedCommands {
    this.#custody.claim();
    return super.multi();
  }

  protected override handleFor(): Handle {
    return this;
  }
}
