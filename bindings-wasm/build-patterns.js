// Bundles ruddle/patterns for build.js. Its Lua scripts are shared with the Python package.

import { writeFileSync } from "node:fs";

import { build } from "esbuild";

/**
 * @param {"node" | "browser"} platform
 * @param {string} output
 */
function bundle(platform, output) {
  return build({
    absWorkingDir: process.cwd(),
    entryPoints: ["js/patterns/index.ts"],
    outfile: `dist/${output}`,
    bundle: true,
    platform,
    format: output.endsWith(".cjs") ? "cjs" : "esm",
    target: "es2022",
    loader: { ".lua": "text" },
    alias: {
      "#context": `./js/patterns/context-${platform}.ts`,
      "#lua": "../patterns",
    },
  });
}

export async function buildPatterns() {
  await bundle("node", "patterns-node.cjs");
  await bundle("browser", "patterns-browser.js");
  // One copy of the classes, however a program's parts load them.
  writeFileSync("dist/patterns-node.js", 'export * from "./patterns-node.cjs";\n');
}
