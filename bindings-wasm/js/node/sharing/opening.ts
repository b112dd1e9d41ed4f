// What a call of `open` or `openShared` asks for.

import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";

import { wrongType } from "../../errors.js";
import { type Options, toSettings } from "../../options.js";
import { findFolder } from "../folder.js";

export interface Access {
  readonly settings: ReadonlyMap<string, string>;
  readonly isExclusive: boolean;
  readonly isReadOnly: boolean;
  /** Empty, or a user and a password. */
  readonly login: string[];
}

export interface Opening extends Access {
  /** A real path. */
  readonly folder: string;
  /** The snapshot's path, from which the names of the lock and the sockets are made. */
  readonly file: string;
  /** The path has named the snapshot itself, so nothing beside it counts. */
  readonly isLoneFile: boolean;
}

export function toAccess(options: Options): Access {
  const settings = toSettings(options);
  const take = <T>(name: keyof Options, key: string, type: string): T | undefined => {
    const value = options[name];
    if (value === undefined) return undefined;
    if (typeof value !== type) throw wrongType(name, `a ${type}`, value);
    settings.delete(key);
    return value as T;
  };
  const isExclusive = take<boolean>("exclusive", "exclusive", "boolean") ?? false;
  const isReadOnly = take<boolean>("readOnly", "read-only", "boolean") ?? false;
  const username = take<string>("username", "username", "string");
  const password = take<string>("password", "password", "string");
  if (isExclusive && isReadOnly) {
    throw new RangeError("option 'exclusive': it needs the lock, which 'readOnly' does not take");
  }
  if (isReadOnly) requireGuests("option 'readOnly'");
  if (username !== undefined && password === undefined) {
    throw new RangeError("option 'username': it needs a password");
  }
  const login = password === undefined ? [] : [username ?? "default", password];
  return { settings, isExclusive, isReadOnly, login };
}

export function requireGuests(what: string): void {
  if (!BUILD.hasGuests) throw new RangeError(`${what} is not in ruddle/lite: import "ruddle"`);
}

/** Makes the folder if it is missing, unless it is only to be read. */
export function toOpening(path: string, access: Access): Opening {
  const found = findFolder(path, !access.isReadOnly);
  const isLoneFile = !statSync(found).isDirectory();
  const folder = isLoneFile ? dirname(found) : found;
  const name = isLoneFile ? basename(found) : (access.settings.get("dbfilename") ?? "dump.rdb");
  return { ...access, folder, file: join(folder, name), isLoneFile };
}
