// Makes dist/ from js/ and from what wasm-bindgen has left in generated/. tools/build-npm.sh runs it.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { build, transformSync } from "esbuild";

import { buildPatterns } from "./build-patterns.js";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/types", { recursive: true });

execFileSync("node_modules/.bin/tsc", { stdio: "inherit" });
// Declarations that count as CommonJS serve both `import` and `require`.
writeFileSync("dist/types/package.json", '{ "type": "commonjs" }\n');

for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../${name}`, `dist/${name}`);

const wasm = readFileSync("generated/ruddle_wasm_bg.wasm");
writeFileSync("dist/ruddle.wasm", wasm);
writeFileSync("dist/inline.js", `export default "${gzipSync(wasm).toString("base64")}";\n`);

// The glue keeps its instance in variables of its own, so each instance needs a copy of those.
const glue = transformSync(readFileSync("generated/ruddle_wasm.js", "utf8"), {
  format: "iife",
  globalName: "bindings",
});
const factory = `export function createBindings() {\n${glue.code}return bindings;\n}\n`;
writeFileSync("generated/bindings.js", factory);

/**
 * @param {"node" | "browser"} platform
 * @param {string} loader The file of js/module that finds the module.
 * @param {string} output
 */
function bundle(platform, loader, output) {
  return build({
    absWorkingDir: process.cwd(),
    entryPoints: [`js/${platform}.ts`],
    outfile: `dist/${output}`,
    bundle: true,
    platform,
    format: output.endsWith(".cjs") ? "cjs" : "esm",
    target: "es2022",
    alias: {
      "#bindings": "./generated/bindings.js",
      "#module": `./js/module/${loader}.ts`,
    },
    plugins: [
      {
        name: "inline",
        setup: (plugin) =>
          plugin.onResolve({ filter: /^#inline$/ }, () => ({ path: "./inline.js", external: true })),
      },
    ],
  });
}

await Promise.all([
  bundle("node", "file", "node.cjs"),
  bundle("node", "inline", "node-inline.js"),
  bundle("browser", "url", "browser.js"),
  bundle("browser", "inline", "browser-inline.js"),
  buildPatterns(),
]);
// One copy of the classes, however a program's parts load the package.
writeFileSync("dist/node.js", 'export * from "./node.cjs";\n');
