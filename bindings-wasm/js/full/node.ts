// The entry point of `ruddle` in Node. That of `ruddle/lite` is ../node.ts alone.

export * from "../node.js";
export * from "./extras.js";
