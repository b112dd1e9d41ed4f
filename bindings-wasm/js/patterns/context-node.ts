import { AsyncLocalStorage } from "node:async_hooks";

import type { Context } from "./context-browser.js";

export function createContext<T>(): Context<T> {
  return new AsyncLocalStorage<T>();
}
