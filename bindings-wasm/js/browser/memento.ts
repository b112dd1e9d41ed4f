// What a tab's connection holds that a new leader does not know.

import { RuddleError } from "../errors.js";
import { MultiTracker } from "../multi-tracker.js";
import type { Word } from "../request.js";

function nameOf(words: readonly Word[]): string {
  return String(words[0]).toLowerCase();
}

export class Memento {
  readonly multi = new MultiTracker();
  #select: readonly Word[] | undefined;
  #hello: readonly Word[] | undefined;
  /** A leader has gone with the first commands of the open MULTI. */
  #isSpoiled = false;

  /** Hears of a change of leader, and returns the commands that the new one must be sent. */
  restore(): (readonly Word[])[] {
    this.#isSpoiled = this.multi.isOpen;
    return [this.#hello, this.#select].filter((words) => words !== undefined);
  }

  /** Hears of a command as it is sent. False if it is an EXEC that must give null instead. */
  admit(words: readonly Word[]): boolean {
    const name = nameOf(words);
    if (this.multi.isOpen) refuseSelect([words]);
    if (name === "reset") this.#select = this.#hello = undefined;
    const isSound = !this.#isSpoiled || name !== "exec";
    this.multi.note(words);
    this.#isSpoiled &&= this.multi.isOpen;
    return isSound;
  }

  noteSuccess(words: readonly Word[]): void {
    if (nameOf(words) === "select") this.#select = words;
    if (nameOf(words) === "hello" && words.length > 1) this.#hello = words.slice(0, 2);
  }
}

export function refuseSelect(transaction: readonly (readonly Word[])[]): void {
  if (transaction.some((words) => nameOf(words) === "select")) {
    throw new RuddleError("a shared database takes SELECT only outside a transaction");
  }
}
