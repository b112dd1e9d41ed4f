import { RuddleError } from "../errors.js";

/** A page can neither download nor unpack without waiting. */
export function compileModuleSync(): never {
  throw new RuddleError("in a browser, openSync works only after an open has loaded the module");
}
