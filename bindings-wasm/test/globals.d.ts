// What the tests' pages have on `window`.

declare var ruddle: typeof import("../dist/types/browser.js");
declare var db: import("../dist/types/browser.js").Database;
declare var shared: import("../dist/types/browser.js").SharedDatabase;
declare var heard: unknown[];
