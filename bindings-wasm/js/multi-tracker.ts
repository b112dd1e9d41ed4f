import type { Word } from "./request.js";

/** Follows the commands that are sent on a connection, to know whether a MULTI is open. */
export class MultiTracker {
  isOpen = false;

  note(words: readonly Word[]): void {
    const name = String(words[0]).toLowerCase();
    if (name === "multi") this.isOpen = true;
    if (name === "exec" || name === "discard" || name === "reset") this.isOpen = false;
  }
}
