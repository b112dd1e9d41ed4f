// What a tab's connection holds that a new leader does not know.

import { RuddleError } from "../errors.js";
import type { Word } from "../request.js";

function nameOf(words: readonly Word[]): string {
  return String(words[0]).toLowerCase();
}

export class Memento {
  #select: readonly Word[] | undefined;
  #isWatching = false;
  #isInMulti = false;
  /** A leader has gone with the watches, or with the first commands, of a transaction. */
  #isSpoiled = false;

  /** Hears of a change of leader, and returns the commands that bring the new one up to date. */
  restore(): (readonly Word[])[] {
    this.#isSpoiled = this.#isWatching || this.#isInMulti;
    return [...(this.#select ? [this.#select] : []), ...(this.#isInMulti ? [["MULTI"]] : [])];
  }

  /** Hears of a command as it is sent. False if it is an EXEC that must give null instead. */
  admit(words: readonly Word[]): boolean {
    const name = nameOf(words);
    if (name === "select" && this.#isInMulti) refuseSelect();
    if (name === "watch") this.#isWatching = true;
    if (name === "multi") this.#isInMulti = true;
    if (name === "reset") this.#select = undefined;
    const ends = this.#isInMulti ? name === "exec" || name === "discard" : name === "unwatch";
    return ends || name === "reset" ? this.#end() || name !== "exec" : true;
  }

  /** The same for a whole transaction. */
  admitTransaction(commands: readonly (readonly Word[])[]): boolean {
    if (commands.some((words) => nameOf(words) === "select")) refuseSelect();
    return this.#isInMulti || this.#end();
  }

  noteSuccess(words: readonly Word[]): void {
    if (nameOf(words) === "select") this.#select = words;
  }

  #end(): boolean {
    const isSound = !this.#isSpoiled;
    this.#isWatching = this.#isInMulti = this.#isSpoiled = false;
    return isSound;
  }
}

function refuseSelect(): never {
  throw new RuddleError("a shared database takes SELECT only outside a transaction");
}
