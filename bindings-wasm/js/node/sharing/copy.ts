// A read-only opener's own copy of the data. It takes no lock, and writes nothing.

import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";

import type { Host } from "../../../generated/ruddle_wasm.js";
import { Engine } from "../../engine.js";
import type { Answer, FileInfo, Step } from "../../storage.js";
import { Folder } from "../folder.js";
import { excuse } from "../files.js";
import { node } from "../platform.js";
import { Door } from "./door.js";
import type { Share } from "./holding.js";
import type { Opening } from "./opening.js";

/** A writer may replace a file in the middle of a load. */
const ATTEMPTS = 5;
const UNREADABLE = ["ENOENT", "ENOTDIR", "EACCES"];

class ReadOnlyFolder extends Folder {
  /** It is never claimed, so it has no socket. */
  readonly door: Door;
  readonly #loneFile: string | undefined;

  constructor({ folder, file, isLoneFile }: Opening) {
    super(folder);
    this.door = new Door(file);
    this.#loneFile = isLoneFile ? basename(file) : undefined;
  }

  override perform(step: Step): Answer | Promise<Answer> {
    if (step[0] === "read") return super.perform(step);
    if (step[0] !== "list") throw new Error("the folder has been opened read-only");
    if (this.#loneFile === undefined) return super.perform(step);
    const files = step[1] === "" ? (super.perform(step) as FileInfo[]) : [];
    return files.filter(([name]) => name === this.#loneFile);
  }

  takeLeave(host: Host): void {
    void this.door.bidFarewell(host, false);
  }
}

/** Changes whenever the data files do. */
export function fingerprint({ folder, file, settings }: Opening): string {
  const logs = join(folder, settings.get("appenddirname") ?? "appendonlydir");
  const names = excuse(UNREADABLE, () => readdirSync(logs)) ?? [];
  const describe = (path: string): unknown[] => {
    const facts = excuse(UNREADABLE, () => statSync(path));
    return [path, facts?.size, facts?.mtimeMs];
  };
  return [file, ...names.map((name) => join(logs, name))].map(describe).join();
}

export async function loadCopy(opening: Opening): Promise<Share> {
  for (let attempt = 1; ; attempt++) {
    const [before, folder] = [fingerprint(opening), new ReadOnlyFolder(opening)];
    try {
      return toShare(await Engine.start(node, settingsOf(opening), folder), folder);
    } catch (error) {
      if (attempt === ATTEMPTS || fingerprint(opening) === before) throw error;
    }
  }
}

export function loadCopySync(opening: Opening): Share {
  const folder = new ReadOnlyFolder(opening);
  return toShare(Engine.startSync(node, settingsOf(opening), folder), folder);
}

function settingsOf({ settings, folder, file }: Opening): Map<string, string> {
  const own = { dir: folder, dbfilename: basename(file), save: "", appendonly: "no" };
  return new Map([...settings, ...Object.entries(own)]);
}

function toShare(engine: Engine, { door }: ReadOnlyFolder): Share {
  engine.drive((host) => host.makeReadOnly());
  door.open(engine, []);
  return { engine, enter: () => door.enter(), release: (isForced) => engine.close(isForced) };
}
