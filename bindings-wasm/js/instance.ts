// Instances of the module, which is compiled once.

import { createBindings } from "#bindings";
import { compileModule, compileModuleSync } from "#module";

/** With an instance each, databases share neither memory's ceiling nor a crash. */
export interface Instance {
  readonly bindings: ReturnType<typeof createBindings>;
  readonly memory: WebAssembly.Memory;
}

/** An instance's memory never shrinks, so only a small one is worth keeping. */
const MAX_SPARE_BYTES = 2 ** 24;

let compiled: WebAssembly.Module | undefined;
let compiling: Promise<WebAssembly.Module> | undefined;
let spare: { readonly instance: Instance; readonly tenant: { free(): void } } | undefined;

/** After this, `instantiateSync` works on every platform. */
export async function loadModule(): Promise<WebAssembly.Module> {
  // One failed download must not fail every later `open`.
  return (compiled ??= await (compiling ??= compileModule().finally(() => (compiling = undefined))));
}

export async function instantiate(): Promise<Instance> {
  const module = await loadModule();
  const reused = takeSpare();
  if (reused) return reused;
  const bindings = createBindings();
  return { bindings, memory: (await bindings.default({ module_or_path: module })).memory };
}

export function instantiateSync(): Instance {
  const reused = takeSpare();
  if (reused) return reused;
  const bindings = createBindings();
  return { bindings, memory: bindings.initSync({ module: (compiled ??= compileModuleSync()) }).memory };
}

/**
 * Offers a sound instance to the next database, since tests open and close one after another.
 * `tenant` is freed only then, as the call that has closed it may still be looking at it.
 */
export function recycle(instance: Instance, tenant: { free(): void }): void {
  if (instance.memory.buffer.byteLength <= MAX_SPARE_BYTES) spare = { instance, tenant };
}

function takeSpare(): Instance | undefined {
  const taken = spare;
  spare = undefined;
  taken?.tenant.free();
  return taken?.instance;
}
