// What both builds export in Node.

import type { IoredisOptions, ListenOptions, NodeRedisOptions } from "./clients.js";
import { EngineDatabase, type LocalDatabase } from "./database.js";
import { Engine } from "./engine.js";
import { loadModule } from "./instance.js";
import { Folder } from "./node/folder.js";
import { ioredisOptions } from "./node/ioredis.js";
import { listen } from "./node/listen.js";
import { nodeRedisOptions } from "./node/node-redis.js";
import { sleep } from "./node/sleep.js";
import { clearTimeout, setTimeout } from "./node/timers.js";
import { type Options, toLocation, toSettings } from "./options.js";
import type { Platform } from "./platform.js";
import { TaskCustody } from "./watches/by-task.js";

export * from "./common.js";

/** A database, as `open` gives it. */
export type Database = LocalDatabase;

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

  nodeRedisOptions(): NodeRedisOptions {
    return nodeRedisOptions(this.#engine);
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
  const [settings, folder] = prepare(path, options);
  if (folder) return toDatabase(await Engine.start(node, settings, folder));
  await loadModule();
  return toDatabase(Engine.startSync(node, settings, undefined));
}

/** As `open`, but it holds up the thread while a folder loads. */
export function openSync(path?: string, options: Options = {}): Database {
  return toDatabase(Engine.startSync(node, ...prepare(path, options)));
}

function prepare(path: unknown, options: Options): [Map<string, string>, Folder | undefined] {
  const location = toLocation(path);
  const settings = toSettings(options);
  const folder = location === undefined ? undefined : new Folder(location);
  if (folder) settings.set("dir", folder.name);
  return [settings, folder];
}

function toDatabase(engine: Engine): Database {
  if (engine.storage) closeOnExit(engine);
  return new NodeDatabase(engine) as unknown as Database;
}
