// Core orders the steps of storage, a `Store` performs them, and `Storage` stands between the two.

import type { Host } from "../generated/ruddle_wasm.js";
import { StorageError, messageOf } from "./errors.js";

/** core/src/persistence/step.rs says what each means. */
export type Step =
  | [kind: "lock" | "reclaim" | "create" | "sync" | "remove", file: string]
  | [kind: "list" | "makeFolder" | "syncFolder", folder: string]
  | [kind: "read", file: string, offset: number, length: number]
  | [kind: "append", file: string, bytes: Uint8Array]
  | [kind: "truncate", file: string, length: number]
  | [kind: "rename" | "copyMode", from: string, to: string];

export type FileInfo = [
  name: string,
  length: number,
  modifiedUnixMs: number,
  changedUnixMs?: number,
  createdUnixMs?: number,
];
export type Answer = void | Uint8Array | FileInfo[];

export const LOG_LANE = 0;
export const LOG_SYNC_LANE = 1;

export interface Store {
  /** For messages. */
  readonly name: string;
  /** The settings of a shared folder's last holder, which take the place of the opener's. */
  readonly legacy?: string | undefined;
  /** A step of the log's lane must be answered at once, since a synchronous call waits for it. */
  perform(step: Step, lane: number): Answer | Promise<Answer>;
  /** Ends a step whose promise is pending, for a caller that cannot wait. False if it cannot. */
  hurry(step: Step, lane: number): boolean;
  /** For a store that writes behind: settles once all that it has taken is stored, or is not. */
  drain?(): Promise<void>;
  /** Called within the engine once that has stored everything, just before it goes. */
  takeLeave?(host: Host): void;
  /** Gives up files and locks as they are. */
  release(): void;
}

interface Task {
  readonly step: Step;
  readonly startedMs: number;
}

/** A program that never yields would not hear that a sync has ended, and so start no other. */
const MAX_SYNC_WAIT_MS = 2000;

export class Storage {
  readonly store: Store;
  /** Each is told when the log cannot be written. */
  readonly failureListeners = new Set<(error: StorageError) => void>();
  readonly #resume: (work: (host: Host) => void) => void;
  /** The tasks whose promises are pending, by lane. */
  readonly #tasks = new Map<number, Task>();

  /** `resume` enters the engine with the outcome of a promise. */
  constructor(store: Store, resume: (work: (host: Host) => void) => void) {
    this.store = store;
    this.#resume = resume;
  }

  /** Performs, or starts, every step that the engine has. */
  advance(host: Host, nowMs: number): void {
    const sync = this.#tasks.get(LOG_SYNC_LANE);
    if (sync && nowMs - sync.startedMs > MAX_SYNC_WAIT_MS && !this.store.drain) {
      this.#hurry(host, LOG_SYNC_LANE, sync);
    }
    for (let next; (next = host.nextTask() as [number, Step] | undefined); ) {
      const [lane, step] = next;
      let answer;
      try {
        answer = this.store.perform(step, lane);
      } catch (error) {
        this.#fail(host, lane, error);
        continue;
      }
      if (answer instanceof Promise) this.#await(lane, { step, startedMs: nowMs }, answer);
      else host.finishTask(lane, answer);
    }
  }

  /** Ends the pending tasks that can be ended now. False if there is none. */
  hurry(host: Host): boolean {
    return [...this.#tasks].filter(([lane, task]) => this.#hurry(host, lane, task)).length > 0;
  }

  #hurry(host: Host, lane: number, task: Task): boolean {
    try {
      if (!this.store.hurry(task.step, lane)) return false;
    } catch (error) {
      this.#tasks.delete(lane);
      this.#fail(host, lane, error);
      return true;
    }
    this.#tasks.delete(lane);
    host.finishTask(lane, undefined);
    return true;
  }

  #await(lane: number, task: Task, answer: Promise<Answer>): void {
    this.#tasks.set(lane, task);
    const end = (handBack: (host: Host) => void): void => {
      if (this.#tasks.get(lane) !== task) return;
      this.#tasks.delete(lane);
      this.#resume(handBack);
    };
    answer.then(
      (value) => end((host) => host.finishTask(lane, value)),
      (error: unknown) => end((host) => this.#fail(host, lane, error)),
    );
  }

  #fail(host: Host, lane: number, cause: unknown): void {
    host.failTask(lane, String((cause as { code?: unknown }).code), messageOf(cause));
    if (lane > LOG_SYNC_LANE) return;
    const error = new StorageError(`cannot write the log: ${messageOf(cause)}`, { cause });
    for (const listener of this.failureListeners) listener(error);
  }
}
