// What both builds export in Node.

import type { IoredisOptions, ListenOptions, NodeRedisOptions } from "./clients.js";
import { EngineDatabase, type LocalDatabase, type SharedDatabase } from "./database.js";
import { Engine } from "./engine.js";
import { loadModule } from "./instance.js";
import { ioredisOptions } from "./node/ioredis.js";
import { listen } from "./node/listen.js";
import { nodeRedisOptions } from "./node/node-redis.js";
import { node } from "./node/platform.js";
import { loadCopy, loadCopySync } from "./node/sharing/copy.js";
import { GuestDatabase } from "./node/sharing/database.js";
import { type Share, hold, holdSync } from "./node/sharing/holding.js";
import { type Access, requireGuests, toAccess, toOpening } from "./node/sharing/opening.js";
import { type Options, toLocation } from "./options.js";
import { Session } from "./session.js";
import type { WaitOptions } from "./signals.js";
import { TaskCustody } from "./watches/by-task.js";

export * from "./common.js";
export type { SharedDatabase };

/** A database, as `open` gives it. */
export type Database = LocalDatabase;

class NodeDatabase extends EngineDatabase {
  readonly #session: Session;
  readonly #share: Share | undefined;
  readonly #closeCustody: () => void;
  readonly #isReadOnly: boolean;

  constructor(engine: Engine, share?: Share, isReadOnly = false) {
    const [custody, session] = [new TaskCustody(), new Session(engine)];
    super(engine, custody, session);
    engine.endListeners.add((this.#closeCustody = () => custody.close()));
    this.#session = session;
    this.#share = share;
    this.#isReadOnly = isReadOnly;
  }

  ioredisOptions(): IoredisOptions {
    return ioredisOptions(this.#session.engine);
  }

  nodeRedisOptions(): NodeRedisOptions {
    return nodeRedisOptions(this.#session.engine);
  }

  async listen(options: ListenOptions = {}): Promise<string> {
    return listen(this.#session.engine, options);
  }

  override async flush(options?: WaitOptions): Promise<void> {
    if (!this.#isReadOnly) await super.flush(options);
  }

  override async close(options?: { force?: boolean }): Promise<void> {
    const share = this.#share;
    if (!share) return super.close(options);
    await share.release(options?.force === true, () => super.flush());
    this.#session.end();
    share.engine.endListeners.delete(this.#closeCustody);
    this.#closeCustody();
  }
}

/**
 * Opens the database in a folder, which is made if it is missing, and which other processes may
 * then attach to. Without a path, it opens a new database in memory.
 */
export async function open(path?: string, options: Options = {}): Promise<Database> {
  const [location, access] = [toLocation(path), toAccess(options)];
  if (location === undefined) return loadModule().then(() => inMemory(access));
  const opening = toOpening(location, access);
  return inFolder(await (access.isReadOnly ? loadCopy(opening) : hold(opening)), access);
}

/** As `open`, but it holds up the thread while a folder loads. */
export function openSync(path?: string, options: Options = {}): Database {
  const [location, access] = [toLocation(path), toAccess(options)];
  if (location === undefined) return inMemory(access);
  const opening = toOpening(location, access);
  return inFolder(access.isReadOnly ? loadCopySync(opening) : holdSync(opening), access);
}

/**
 * Opens a folder together with any other processes and threads. One of them holds it and runs the
 * engine, and another takes over when that one goes.
 */
export async function openShared(path: string, options: Options = {}): Promise<SharedDatabase> {
  requireGuests("openShared");
  const location = toLocation(path);
  if (location === undefined) throw new RangeError("openShared needs a folder");
  return (await GuestDatabase.open(toOpening(location, toAccess(options)))) as unknown as SharedDatabase;
}

function inMemory({ settings, isReadOnly }: Access): Database {
  if (isReadOnly) throw new RangeError("option 'readOnly': it needs a path, and this database is in memory");
  return new NodeDatabase(Engine.startSync(node, new Map(settings), undefined)) as unknown as Database;
}

function inFolder(share: Share, { isReadOnly }: Access): Database {
  return new NodeDatabase(share.engine, share, isReadOnly) as unknown as Database;
}
