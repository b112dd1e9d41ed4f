// The module from a string, for bundlers that copy no files.

import gzipInBase64 from "#inline";

export { compileModuleSync } from "./unloaded.js";

export async function compileModule(): Promise<WebAssembly.Module> {
  const gzip = Uint8Array.from(atob(gzipInBase64), (character) => character.charCodeAt(0));
  const stream = new Blob([gzip]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}
