// Lines and replies as `ruddle-cli` splits and prints them, for a console. The rules are in core/src/cli/.

import { TransportClient } from "./client.js";
import { type BaseDatabase, TransportDatabase } from "./database.js";
import { ReplyError, wrongType } from "./errors.js";
import { toLosslessText } from "./escapes.js";
import { instantiate } from "./instance.js";
import { type Decode, asRaw, asText } from "./reply.js";
import { type Argument, type Word, toWords } from "./request.js";
import type { WaitOptions } from "./signals.js";
import { type Subscription, subscription } from "./subscription.js";
import type { Custody, Watch } from "./watches/watch.js";

/** One command of a text. */
export interface CliLine {
  /** As it was typed. */
  readonly text: string;
  /** Only `run` is for the database. The others are for the console to carry out. */
  readonly intent: "run" | "help" | "clear" | "quit";
  /** The command, or the topic of help. */
  readonly words: readonly Uint8Array[];
  /** More than 1 for a line such as `3 INCR n`. */
  readonly times: number;
}

/** A `frame` is numbering, indentation or a label such as `(integer)`. */
export type PrintRole = "frame" | "text" | "quoted" | "number" | "error";

/** A reply or a message, as redis-cli shows it. */
export interface Printout {
  readonly text: string;
  /** The same text in stretches, for a screen with colours. */
  readonly parts: readonly (readonly [role: PrintRole, text: string])[];
  /** The reply is an error, and does not merely hold one. */
  readonly isError: boolean;
  /** The text ends at `maxLength`, before the reply does. */
  readonly isCut: boolean;
}

export interface CliOptions {
  /** The most bytes of text in one printout. The default is 65,536. */
  maxLength?: number;
}

export interface Cli {
  /**
   * Splits a text at each line end that is outside quotes. It throws a `SyntaxError` if any line
   * is badly quoted.
   */
  split(text: string): CliLine[];

  /** Runs a command on the database's connection. An error reply is printed like any other. */
  run(words: readonly Argument[], options?: WaitOptions): Promise<Printout>;

  /**
   * Runs SUBSCRIBE, PSUBSCRIBE, SSUBSCRIBE or MONITOR on a connection of its own, and calls
   * `listener` with each message. A refusal rejects with a `ReplyError`.
   */
  listen(words: readonly Argument[], listener: (message: Printout) => void): Promise<Subscription>;

  /** Prints each reply that some RESP holds. */
  print(resp: Uint8Array): Printout[];

  /** What `help` shows. The overview, for an empty topic, ends with the lines of `controls`. */
  help(topic: readonly Argument[], controls?: string): string;
}

const DEFAULT_MAX_LENGTH = 2 ** 16;
const MAX_MAX_LENGTH = 2 ** 28;
/** A longer word names no command. */
const MAX_NAME_LENGTH = 256;
const MINUS = 0x2d;

/** src/cli.rs puts this, and a letter, before each stretch. */
const MARK = "\x1e";
const CUT = `${MARK}c`;
const ROLES = { f: "frame", t: "text", q: "quoted", n: "number", e: "error" } as const;

/** A transport has to see that a command has failed, and the printer has to see the very bytes. */
class Refusal extends ReplyError {
  constructor(
    message: string,
    readonly resp: Uint8Array,
  ) {
    super(message);
  }
}

const asRawOrRefusal: Decode = (frames, start, end) => {
  const resp = asRaw(frames, start, end);
  if (resp[0] !== MINUS) return resp;
  return new Refusal((asText(frames, start, end) as ReplyError).message, resp);
};

/** As on a socket, a transaction depends on every WATCH since the last one. */
function connectionCustody(): Custody {
  const watches: Watch[] = [];
  return {
    add: (watch) => void watches.push(watch),
    take: () => watches.splice(0),
    afterUse: (used) => used.forEach((watch) => watch.end()),
  };
}

function toName(word: Word): string {
  if (typeof word === "string") return word;
  return new TextDecoder().decode(word.subarray(0, MAX_NAME_LENGTH));
}

function toCommand([name = "", ...args]: readonly Argument[]): [string, ...Word[]] {
  const command = typeof name === "object" ? toLosslessText(name) : name;
  return toWords(command, args) as [string, ...Word[]];
}

function toPrintout(marked: string, isError: boolean): Printout {
  const isCut = marked.endsWith(CUT);
  const parts = (isCut ? marked.slice(0, -CUT.length) : marked.replace(/\r?\n$/, ""))
    .split(MARK)
    .filter(({ length }) => length > 1)
    .map((part) => [ROLES[part[0] as keyof typeof ROLES], part.slice(1)] as const);
  return { text: parts.map(([, text]) => text).join(""), parts, isError, isCut };
}

/**
 * A console's means for a database. Its commands run on the database's own connection, so that
 * a SELECT or a HELLO applies to both.
 */
export async function openCli(
  db: BaseDatabase<"sync"> | BaseDatabase<"async">,
  { maxLength = DEFAULT_MAX_LENGTH }: CliOptions = {},
): Promise<Cli> {
  if (!(db instanceof TransportDatabase)) throw wrongType("db", "a database", db);
  if (!(maxLength >= 1 && maxLength <= MAX_MAX_LENGTH)) {
    throw new RangeError(`maxLength must be from 1 to ${MAX_MAX_LENGTH}, not ${maxLength}`);
  }
  const transport = TransportDatabase.transportOf(db);
  const client = new TransportClient(transport, asRawOrRefusal, connectionCustody());
  const { bindings } = await instantiate();
  const encoder = new TextEncoder();

  const print = (resp: Uint8Array, command: readonly Word[] = []): Printout[] =>
    bindings
      .printReplies(command.slice(0, 2).map(toName), resp, maxLength)
      .map((marked) => toPrintout(marked, marked.startsWith(`${MARK}e`)));

  return {
    split(text) {
      if (typeof text !== "string") throw wrongType("the text", "a string", text);
      const lines: [string, CliLine["intent"], number, ...Uint8Array[]][] = bindings.splitLines(text);
      return lines.map(([line, intent, times, ...words]) => ({ text: line, intent, times, words }));
    },

    async run(words, options) {
      const command = toCommand(words);
      let reply;
      try {
        reply = await client.call(...command, { signal: options?.signal });
      } catch (error) {
        if (!(error instanceof ReplyError)) throw error;
        reply = error instanceof Refusal ? error.resp : encoder.encode(`-${error.message}\r\n`);
      }
      // WATCH, and an EXEC that a change of leader has spoiled, are answered on this side.
      if (reply === "OK" || reply === null) reply = encoder.encode(reply ? "+OK\r\n" : "_\r\n");
      return print(reply as Uint8Array, command)[0]!;
    },

    async listen(words, listener) {
      return subscription((deliver, onLost) => {
        const receive = (resp: Uint8Array): void => {
          for (const message of print(resp)) deliver(() => listener(message));
        };
        return transport.subscribe(toCommand(words), asRaw, receive, onLost);
      });
    },

    print: (resp) => print(resp),
    help: (topic, controls = "") =>
      bindings.helpText(toWords("help", topic).slice(1).map(toName), controls),
  };
}
