import instantiate, { Host } from "../generated/ruddle_wasm.js";
import { type Database, EmbeddedDatabase } from "./database.js";
import { RuddleError, wrongType } from "./errors.js";
import { type Options, toSettings } from "./options.js";
import type { Platform } from "./platform.js";

/** All databases live in one instance of the module. */
let sharedMemory: Promise<WebAssembly.Memory> | undefined;

export async function openOn(
  platform: Platform,
  path: string | undefined,
  options: Options = {},
): Promise<Database> {
  if (typeof path === "string") {
    throw new RuddleError("saving to a path is not supported: call open() without one");
  }
  if (path !== undefined) throw wrongType("path", "a string or undefined", path);
  const settings = toSettings(options);
  const memory = await (sharedMemory ??= loadModule(platform));
  const host = new Host(settings, randomSeed(), Date.now(), performance.now());
  return new EmbeddedDatabase(host, memory, platform);
}

async function loadModule(platform: Platform): Promise<WebAssembly.Memory> {
  const file = platform.load(new URL("../generated/ruddle_wasm_bg.wasm", import.meta.url));
  try {
    return (await instantiate({ module_or_path: file })).memory;
  } catch (error) {
    // One failed download must not fail every later `open`.
    sharedMemory = undefined;
    throw error;
  }
}

function randomSeed(): bigint {
  const halves = crypto.getRandomValues(new BigUint64Array(2));
  return halves.reduce((high, low) => (high << 64n) | low);
}
