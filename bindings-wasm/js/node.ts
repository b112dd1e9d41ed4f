// The package's entry point in Node.

import { performance } from "node:perf_hooks";
import { clearTimeout, setTimeout } from "node:timers";

import { EngineDatabase, type LocalDatabase } from "./database.js";
import { Engine } from "./engine.js";
import { Folder } from "./node/folder.js";
import { type IoredisOptions, ioredisOptions } from "./node/ioredis.js";
import { type ListenOptions, listen } from "./node/listen.js";
import { sleep } from "./node/sleep.js";
import { type Options, toLocation, toSettings } from "./options.js";
import type { Platform } from "./platform.js";
import { TaskCustody } from "./watches/by-task.js";

export * from "./common.js";

/** A database, as `open` gives it. */
export interface Database extends LocalDatabase {
  /** Options for ioredis 5 or 6, or for BullMQ, whose clients then connect within this process. */
  ioredisOptions(): IoredisOptions;

  /**
   * Accepts connections until `close`, and resolves to their URL. Unless `options` say otherwise,
   * it takes a free TCP port on 127.0.0.1. If no password is set, the URL has one that is made up.
   */
  listen(options?: ListenOptions): Promise<string>;
}

const node: Platform = {
  startTimer(ring, delayMs, keepsProcessAlive) {
    const timer = setTimeout(ring, delayMs);
    if (!keepsProcessAlive) timer.unref();
    return () => clearTimeout(timer);
  },
  sleep,
  monotonicMs: () => performance.now(),
  textReader(buffer) {
    const bytes = Buffer.from(buffer);
    return (start, end) => bytes.toString(undefined, start, end);
  },
  warn: (line) => process.emitWarning(line, "RuddleWarning"),
};

/** The engines in folders, which are closed when the process exits. */
const stored = new Set<Engine>();

function closeStored(): void {
  for (const engine of stored) engine.closeAtOnce();
}

function closeOnExit(engine: Engine): void {
  if (stored.size === 0) process.on("exit", closeStored);
  stored.add(engine);
  engine.endListeners.add(() => {
    stored.delete(engine);
    if (stored.size === 0) process.off("exit", closeStored);
  });
}

class NodeDatabase extends EngineDatabase {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    const custody = new TaskCustody();
    super(engine, custody);
    engine.endListeners.add(() => custody.close());
    this.#engine = engine;
  }

  ioredisOptions(): IoredisOptions {
    return ioredisOptions(this.#engine);
  }

  listen(options: ListenOptions = {}): Promise<string> {
    return listen(this.#engine, options);
  }
}

/**
 * Opens the database in a folder, which is made if it is missing, and which ruddle-server can open
 * too. Without a path, it opens a new database in memory.
 */
export async function open(path?: string, options: Options = {}): Promise<Database> {
  const location = toLocation(path);
  const settings = toSettings(options);
  const folder = location === undefined ? undefined : new Folder(location);
  if (folder) settings.set("dir", folder.name);
  const engine = await Engine.start(node, settings, folder);
  if (folder) closeOnExit(engine);
  return new NodeDatabase(engine) as unknown as Database;
}
