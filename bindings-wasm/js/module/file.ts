// The module from the file beside the package's code, in Node.

import { readFile } from "node:fs/promises";
import { join } from "node:path";

export async function compileModule(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await readFile(join(__dirname, "ruddle.wasm")));
}
