// What build.js resolves.

/** The text of a script. They are kept once, in the Python package. */
declare module "#lua/*" {
  const source: string;
  export default source;
}

/** context-node.ts or context-browser.ts. */
declare module "#context" {
  export const createContext: typeof import("./context-browser.js").createContext;
}
