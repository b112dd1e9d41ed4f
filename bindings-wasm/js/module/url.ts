// The module from the file beside the package's code, which webpack and Vite copy into a build.

import { RuddleError } from "../errors.js";

export { compileModuleSync } from "./unloaded.js";

export async function compileModule(): Promise<WebAssembly.Module> {
  const url = new URL("./ruddle.wasm", import.meta.url);
  const response = await fetch(url);
  if (!response.ok) throw new RuddleError(`cannot load ${url}: status ${response.status}`);
  // Streaming would need the server to know the type of a .wasm file.
  return WebAssembly.compile(await response.arrayBuffer());
}
