// The module as an import, for Cloudflare's workerd, which lets no program compile one.

import module from "#compiled";

export function compileModuleSync(): WebAssembly.Module {
  return module;
}

export async function compileModule(): Promise<WebAssembly.Module> {
  return module;
}
