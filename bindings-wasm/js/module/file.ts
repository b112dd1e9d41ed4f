// The module from the file beside the package's code, in Node.

import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";

const PATH = join(__dirname, "ruddle.wasm");

export async function compileModule(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await readFile(PATH));
}

export function compileModuleSync(): WebAssembly.Module {
  return new WebAssembly.Module(readFileSync(PATH));
}
