// build.js puts these in the place of the globals, which Jest's jsdom lacks or its fake timers stop.

export { Buffer } from "node:buffer";
export { webcrypto as crypto } from "node:crypto";
export { performance } from "node:perf_hooks";
export { TextDecoder, TextEncoder } from "node:util";
export { MessageChannel } from "node:worker_threads";
