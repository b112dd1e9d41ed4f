// node-redis lets nothing stand in for its socket, so it gets one that only this user can reach.

import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { type NodeRedisOptions, RECONNECT_DELAY_MS } from "../clients.js";
import type { Engine } from "../engine.js";
import { serve } from "./listen.js";

/** The system cuts a socket's path short at about a hundred bytes. */
const MAX_TMPDIR_BYTES = 80;

const paths = new WeakMap<Engine, string>();
const folders = new Set<string>();

function remove(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  if (folders.delete(folder) && folders.size === 0) process.off("exit", removeAll);
}

function removeAll(): void {
  folders.forEach(remove);
}

function newPath(engine: Engine): string {
  if (process.platform === "win32") return `\\\\.\\pipe\\ruddle-${crypto.randomUUID()}`;
  const parent = Buffer.byteLength(tmpdir()) <= MAX_TMPDIR_BYTES ? tmpdir() : "/tmp";
  const folder = mkdtempSync(join(parent, "ruddle-"));
  if (folders.size === 0) process.on("exit", removeAll);
  folders.add(folder);
  engine.endListeners.add(() => remove(folder));
  return join(folder, "socket");
}

function listenPrivately(engine: Engine): string {
  const path = newPath(engine);
  const server = createServer({ allowHalfOpen: true }, (socket) => serve(engine, socket, path));
  server.on("error", (error) => process.emitWarning(error));
  // A socket with a path is bound before this returns.
  server.listen({ path, exclusive: true }).unref();
  engine.endListeners.add(() => server.close());
  paths.set(engine, path);
  return path;
}

/** @internal */
export function nodeRedisOptions(engine: Engine): NodeRedisOptions {
  engine.drive(() => undefined);
  const path = paths.get(engine) ?? listenPrivately(engine);
  const reconnectStrategy = (): number | false => engine.isOpen && RECONNECT_DELAY_MS;
  return { socket: { path, tls: false, reconnectStrategy } };
}
