// From the options of `open` to the engine's settings.

import { wrongType } from "./errors.js";
import type { Options as Settings } from "./settings.js";

/** The settings, and four options for a folder in Node. */
export interface Options extends Settings {
  /** Keeps the folder from every other process, and fails if one has it open. */
  readonly exclusive?: boolean | undefined;
  /** Refuses writes, and changes no file. The path may then be that of a lone snapshot. */
  readonly readOnly?: boolean | undefined;
  /** The login for whenever the folder's holder is a server. */
  readonly username?: string | undefined;
  readonly password?: string | undefined;
}

export function toSettings(options: Options): Map<string, string> {
  if (typeof options !== "object" || options === null) {
    throw wrongType("options", "an object", options);
  }
  const settings = new Map<string, string>();
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    settings.set(name.replace(/([a-z])([A-Z])/g, "$1-$2").toLowerCase(), toText(name, value));
  }
  if (settings.has("dir")) throw new RangeError("setting 'dir': use the path instead");
  return settings;
}

/** Undefined for a database in memory. */
export function toLocation(path: unknown): string | undefined {
  if (path !== undefined && typeof path !== "string") {
    throw wrongType("path", "a string or undefined", path);
  }
  return path === ":memory:" ? undefined : path;
}

function toText(name: string, value: unknown): string {
  switch (typeof value) {
    case "boolean":
      return value ? "yes" : "no";
    case "string":
    case "number":
    case "bigint":
      return String(value);
    default:
      throw wrongType(name, "a string, number, bigint or boolean", value);
  }
}
