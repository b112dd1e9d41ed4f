// The modules that build.js makes or chooses.

declare module "#bindings" {
  /** wasm-bindgen's glue, with a state of its own for each call. */
  export function createBindings(): typeof import("../../generated/ruddle_wasm.js");
}

declare module "#module" {
  export function compileModule(): Promise<WebAssembly.Module>;
  export function compileModuleSync(): WebAssembly.Module;
}

declare module "#compiled" {
  const module: WebAssembly.Module;
  export default module;
}

declare module "#inline" {
  const gzipInBase64: string;
  export default gzipInBase64;
}
