// The entry point of `ruddle` in a page or a worker. That of `ruddle/lite` is ../browser.ts alone.

export * from "../browser.js";
export * from "./extras.js";
