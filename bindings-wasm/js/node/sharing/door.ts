// A holder's two sockets, and its guests. docs/contributing/sharing.md has the protocol.

import * as fs from "node:fs";
import type { Socket } from "node:net";
import { dirname } from "node:path";

import type { Host } from "../../../generated/ruddle_wasm.js";
import type { Engine } from "../../engine.js";
import { Connection } from "../connection.js";
import { PRIVATE_FILE, excuse, removeSocket, statSocket } from "../files.js";
import { sleep } from "../sleep.js";
import { listenAt } from "../sockets.js";
import { clearTimeout, setTimeout } from "../timers.js";

export const DOOR = ".sock";
export const PULSE = ".pulse";

/** How long a holder that is going gives its guests to take their last replies. */
const FAREWELL_MS = 2000;

export class Door {
  readonly #file: string;
  #engine: Engine | undefined;
  #dataFiles: readonly string[] = [];
  #removePulse: (() => void) | undefined;
  #removeDoor: (() => void) | undefined;
  /** One in this thread has no socket. */
  readonly #clients = new Map<Connection, Socket | undefined>();

  constructor(file: string) {
    this.#file = file;
  }

  /**
   * For whoever has just taken the lock. False if there can be no socket here.
   *
   * The pulse is on the event loop, as the guests' commands are. While that is stuck they should
   * fail, and not wait: the holder may be waiting for one of them to exit.
   */
  claim(): boolean {
    try {
      removeSocket(this.#file + DOOR);
      this.#removePulse = this.#listen(PULSE, (socket) => socket.end("+", () => socket.destroy()));
    } catch {
      return false;
    }
    this.#unbar();
    return true;
  }

  /** Once the data is loaded. Whoever may write all the `dataFiles` that exist may come in. */
  open(engine: Engine, dataFiles: readonly string[]): void {
    [this.#engine, this.#dataFiles] = [engine, dataFiles];
    engine.drive((host) => host.expectGuests(process.pid));
    this.#unbar();
  }

  /** For whoever is about to give up the lock. Those who are in may stay. */
  shut(): void {
    this.#removeDoor?.();
    this.#removePulse?.();
    this.#removeDoor = this.#removePulse = undefined;
  }

  /** Without a socket, it is for a guest in this thread. */
  enter(socket?: Socket): Connection {
    const descriptor = socket ? (descriptorOf(socket) ?? 0) : -1;
    const connection = new Connection(this.#engine!, (host) => host.connectAtDoor(descriptor), false);
    this.#clients.set(connection, socket);
    return connection.on("error", () => undefined).on("close", () => this.#clients.delete(connection));
  }

  /** Within the engine, which has stored everything. Resolves when the guests have been told. */
  async bidFarewell(host: Host, isExiting: boolean): Promise<void> {
    if (!this.#engine) return;
    host.bidFarewell();
    const deadlineMs = performance.now() + FAREWELL_MS;
    const partings = [...this.#clients].map(([connection, socket]) => {
      const last = connection.takeRest(host);
      if (!socket) {
        if (last.length > 0) connection.push(last);
        return void connection.push(null);
      }
      socket.unpipe(connection);
      connection.unpipe(socket);
      const unsent: Buffer[] = [];
      for (let piece; (piece = connection.read() as Buffer | null); ) unsent.push(piece);
      const rest = Buffer.concat([...unsent, last]);
      return part(socket, isExiting ? writeAtOnce(socket, rest, deadlineMs) : rest);
    });
    await Promise.all(partings);
  }

  #unbar(): void {
    if (!this.#engine || !this.#removePulse) return;
    this.#removeDoor = this.#listen(DOOR, (socket) => {
      if (!this.#engine?.isOpen) return void socket.destroy();
      const connection = this.enter(socket);
      socket.pipe(connection).pipe(socket);
      socket.on("close", () => connection.destroy());
      connection.on("close", () => socket.destroySoon());
    });
  }

  #listen(ending: string, accept: (socket: Socket) => void): () => void {
    // The pulse tells nothing but that the holder lives.
    const permit = (draft: string): void =>
      ending === PULSE ? fs.chmodSync(draft, 0o666) : admitWriters(draft, this.#dataFiles);
    return listenAt(this.#file + ending, permit, accept);
  }
}

/** Gives a socket the owner of some files, and opens it to those who may write them all. */
function admitWriters(socket: string, files: readonly string[]): void {
  const found = files.flatMap((file) => fs.statSync(file, { throwIfNoEntry: false }) ?? []);
  const { uid, gid } = found[0] ?? fs.statSync(dirname(socket));
  excuse(["EPERM", "EINVAL"], () => fs.chownSync(socket, -1, gid));
  excuse(["EPERM", "EINVAL"], () => fs.chownSync(socket, uid, -1));
  const group = Number(statSocket(socket)?.gid);
  const mayWrite = (bit: number): boolean => found.length > 0 && found.every(({ mode }) => mode & bit);
  const isForGroup = mayWrite(0o020) && found.every((file) => file.gid === group);
  fs.chmodSync(socket, PRIVATE_FILE | (isForGroup ? 0o060 : 0) | (mayWrite(0o002) ? 0o006 : 0));
}

/** Node has no public way to it, and Bun and Deno may have none. */
function descriptorOf(socket: Socket): number | undefined {
  // oxlint-disable-next-line no-underscore-dangle
  const descriptor = (socket as { _handle?: { fd?: number } })._handle?.fd;
  return descriptor !== undefined && descriptor >= 0 ? descriptor : undefined;
}

function part(socket: Socket, rest: Buffer): Promise<void> {
  return new Promise((resolve) => {
    if (!socket.writable) return resolve();
    const timer = setTimeout(() => socket.destroy(), FAREWELL_MS);
    socket.on("close", () => resolve(clearTimeout(timer)));
    socket.write(rest);
    socket.destroySoon();
  });
}

/** An exiting process has no more turns of its loop. Returns what is left. */
function writeAtOnce(socket: Socket, bytes: Buffer, deadlineMs: number): Buffer {
  const descriptor = descriptorOf(socket);
  if (descriptor === undefined || socket.writableLength > 0) return bytes;
  let written = 0;
  try {
    while (written < bytes.length) {
      const count = excuse(["EAGAIN"], () => fs.writeSync(descriptor, bytes, written));
      if (count !== undefined) written += count;
      else if (performance.now() < deadlineMs) sleep(1);
      else break;
    }
  } catch {
    // That guest has gone.
  }
  return bytes.subarray(written);
}
