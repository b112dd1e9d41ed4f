// Unix sockets in a data folder, whose path may be too long for a socket's name.

import * as fs from "node:fs";
import { type Socket, createServer } from "node:net";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";

import { PRIVATE_FOLDER, excuse, removeSocket, statSocket, withFile } from "./files.js";

const MAX_PATH_BYTES = 103;

function fits(path: string): boolean {
  return Buffer.byteLength(path) <= MAX_PATH_BYTES;
}

/** Calls `use` with a name for a socket, which is good until it returns. */
export function byShortPath<T>(path: string, use: (short: string) => T): T {
  if (fits(path)) return use(path);
  return withFile(dirname(path), (descriptor) => {
    const folder = `/proc/self/fd/${descriptor}`;
    return use(fs.existsSync(folder) ? fitting(`${folder}/${basename(path)}`) : lastingPath(path));
  });
}

/** A name for a socket that every process can use, and that is the same every time. */
export function lastingPath(path: string): string {
  if (fits(path)) return path;
  const folder = dirname(path);
  const name = join(hashOf(folder), basename(path));
  const home = join(homedir(), ".cache/ruddle");
  const isHomeFit = fits(join(home, name)) && fs.existsSync(homedir()) && isOwnFolder(home);
  const links = isHomeFit ? home : `/var/tmp/ruddle-${process.geteuid?.()}`;
  if (!isHomeFit && !isOwnFolder(links)) throw new Error(`${links} is not a folder of this user's`);
  const link = dirname(join(links, name));
  excuse(["EEXIST"], () => fs.symlinkSync(folder, link));
  if (fs.readlinkSync(link) !== folder) throw new Error(`${link} leads to another folder`);
  return fitting(join(links, name));
}

/** The system would cut it short without a word. */
function fitting(path: string): string {
  if (!fits(path)) throw new Error(`${path} is too long for a socket`);
  return path;
}

/** Makes it if it is missing. Another user's could lead a client anywhere. */
function isOwnFolder(path: string): boolean {
  try {
    fs.mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
    const facts = fs.lstatSync(path);
    return facts.isDirectory() && facts.uid === process.geteuid?.() && (facts.mode & 0o022) === 0;
  } catch {
    return false;
  }
}

/** FNV-1a, of 64 bits. */
function hashOf(text: string): string {
  const step = (hash: bigint, byte: number) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return Buffer.from(text).reduce(step, 0xcbf29ce484222325n).toString(16).padStart(16, "0");
}

/**
 * Listens before it returns, in the place of whatever has that name, and without keeping Node
 * alive. `permit` sets the mode before anybody can find it. Returns the function that removes it.
 */
export function listenAt(
  path: string,
  permit: (draft: string) => void,
  accept: (socket: Socket) => void,
): () => void {
  if (process.platform === "win32") throw new Error("Node has no unix sockets on Windows");
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    accept(socket.unref().on("error", () => undefined));
  });
  server.unref().on("error", () => undefined);
  // Node removes the name that it listened on when it likes, even once that is another's.
  const draft = `${path}~`;
  try {
    removeSocket(draft);
    byShortPath(draft, (short) => server.listen({ path: short, exclusive: true }));
    permit(draft);
    const inode = statSocket(draft)?.ino;
    fs.renameSync(draft, path);
    return () => {
      excuse(["EACCES", "EROFS"], () => statSocket(path)?.ino === inode && removeSocket(path));
      server.close();
    };
  } catch (error) {
    server.close();
    throw error;
  }
}
