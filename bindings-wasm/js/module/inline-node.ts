// The module from a string, in a bundle for Node.

import { gunzipSync } from "node:zlib";

import gzipInBase64 from "#inline";

export function compileModuleSync(): WebAssembly.Module {
  return new WebAssembly.Module(gunzipSync(Buffer.from(gzipInBase64, "base64")));
}

export async function compileModule(): Promise<WebAssembly.Module> {
  return compileModuleSync();
}
