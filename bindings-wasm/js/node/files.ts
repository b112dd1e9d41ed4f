import { type BigIntStats, type Stats, closeSync, lstatSync, openSync, statSync, unlinkSync } from "node:fs";
import { homedir } from "node:os";
import { resolve, sep } from "node:path";

/** The modes of what Ruddle makes, which keep other users out. */
export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** A path from the root, in which a first component `~` stood for the user's home. */
export function absolute(path: string): string {
  const isInHome = path === "~" || path.startsWith("~/") || path.startsWith(`~${sep}`);
  return resolve(isInHome ? homedir() + path.slice(1) : path);
}

/** Gives undefined in place of an error with one of these codes. */
export function excuse<T>(codes: readonly string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

export function withFile<T>(path: string, use: (descriptor: number) => T): T {
  const descriptor = openSync(path, "r");
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Undefined if nothing has that name. A plain `stat` of a socket, also within `rmSync`, leaves its
 * result where Node's next `realpathSync` heeds it, and `require` then stops following links.
 */
export function statSocket(path: string): BigIntStats | undefined {
  return excuse(["ENOENT", "ENOTDIR"], () => lstatSync(path, { bigint: true }));
}

export function removeSocket(path: string): void {
  excuse(["ENOENT"], () => unlinkSync(path));
}

/** Whether a name is still that of a certain file. */
export function leadsTo(path: string, file: Stats): boolean {
  const found = excuse(["ENOENT", "ENOTDIR"], () => statSync(path));
  return found?.ino === file.ino && found.dev === file.dev;
}
