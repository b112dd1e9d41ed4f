import { type Decode, type Reply, type Style, asResults, isRanking } from "../reply.js";
import { type Argument, type Word, toWords } from "../request.js";
import type { WaitOptions } from "../signals.js";
import type { Form, Shape } from "./form.js";
import { type JsonCommands, shaped } from "./json.js";
import { Methods, RUN } from "./methods.js";
import type { Commands } from "./table.js";
import type { SearchCommands } from "./search.js";
import type { Now, Queue } from "./types.js";

/** Commands that are to run together. Each method adds one, and returns the transaction. */
export interface Transaction<
  S = string,
  Replies extends unknown[] = unknown[],
  IsAsync extends boolean = false,
> extends Commands<S, Queue<S, Replies, IsAsync>> {
  /** The JSON commands, which take and give plain values. */
  readonly json: JsonCommands<Queue<S, Replies, IsAsync>>;
  /** The search commands. */
  readonly ft: SearchCommands<Queue<S, Replies, IsAsync>>;

  /** Adds any command. */
  call(command: string, ...args: Argument[]): Transaction<S, [...Replies, Reply<S>], IsAsync>;

  /**
   * Runs the commands, and returns their replies, or null if a watched key has changed.
   *
   * A command that fails has a `ReplyError` in place of its reply, and the others still run. If
   * one is refused from the start, its error is thrown and none runs.
   */
  exec(options?: WaitOptions): Now<IsAsync extends true ? "async" : "sync", Replies | null>;
}

type Transact = (commands: readonly Word[][], decode: Decode, options: unknown) => unknown;

export class QueuedCommands extends Methods {
  readonly #transact: Transact;
  readonly #isBinary: boolean;
  readonly #commands: Word[][] = [];
  readonly #styles: Style[] = [];
  /** By position, for the commands that have one. */
  readonly #shapes = new Map<number, Shape>();

  constructor(transact: Transact, isBinary: boolean) {
    super();
    this.#transact = transact;
    this.#isBinary = isBinary;
  }

  override [RUN](form: Form, args: readonly unknown[]): this {
    const words = form.words(args);
    if (form.shape) this.#shapes.set(this.#commands.length, form.shape);
    return this.#add(words, form.isBinary || (this.#isBinary && !form.shape));
  }

  call(command: string, ...args: Argument[]): this {
    return this.#add(toWords(command, args), this.#isBinary);
  }

  exec(options?: unknown): unknown {
    const asReplies = asResults([...this.#styles]);
    const decode: Decode = (frames, start, end) => {
      const replies = asReplies(frames, start, end);
      if (this.#shapes.size === 0 || !Array.isArray(replies)) return replies;
      return replies.map((reply, at) => shaped(reply, this.#shapes.get(at)));
    };
    return this.#transact([...this.#commands], decode, options);
  }

  #add(words: Word[], isBinary: boolean): this {
    // The caller may fill its array anew before `exec`.
    this.#commands.push(words.map((word) => (typeof word === "string" ? word : new Uint8Array(word))));
    this.#styles.push({ isBinary, isRanking: isRanking(`${words[0]}`) });
    return this;
  }
}
