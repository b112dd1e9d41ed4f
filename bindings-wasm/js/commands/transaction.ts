import { type Decode, type Reply, asResults } from "../reply.js";
import { type Argument, type Word, toWords } from "../request.js";
import type { WaitOptions } from "../signals.js";
import type { Form } from "./form.js";
import { Methods, RUN } from "./methods.js";
import type { Commands } from "./table.js";
import type { Now, Queue } from "./types.js";

/** Commands that are to run together. Each method adds one, and returns the transaction. */
export interface Transaction<
  S = string,
  Replies extends unknown[] = unknown[],
  IsAsync extends boolean = false,
> extends Commands<S, Queue<S, Replies, IsAsync>> {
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
  readonly #areBinary: boolean[] = [];

  constructor(transact: Transact, isBinary: boolean) {
    super();
    this.#transact = transact;
    this.#isBinary = isBinary;
  }

  override [RUN](form: Form, args: readonly unknown[]): this {
    return this.#add(form.words(args), form.isBinary);
  }

  call(command: string, ...args: Argument[]): this {
    return this.#add(toWords(command, args), false);
  }

  exec(options?: unknown): unknown {
    return this.#transact([...this.#commands], asResults([...this.#areBinary]), options);
  }

  #add(words: Word[], isBinary: boolean): this {
    // The caller may fill its array anew before `exec`.
    this.#commands.push(words.map((word) => (typeof word === "string" ? word : new Uint8Array(word))));
    this.#areBinary.push(isBinary || this.#isBinary);
    return this;
  }
}
