// Makes dist/ from js/ and from what wasm-bindgen has left in generated/. tools/build-npm.sh runs it.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { build, transformSync } from "esbuild";

/** Each build has its own module, glue and bundles, so that a program takes in only one. */
const BUILDS = [
  { entries: "js/full", generated: "generated", dist: "dist", hasGuests: true },
  { entries: "js", generated: "generated/lite", dist: "dist/lite", hasGuests: false },
];

/** @type {[platform: "node" | "browser", loader: string, output: string][]} */
const BUNDLES = [
  ["node", "file", "node.cjs"],
  ["node", "inline-node", "node-inline.js"],
  ["browser", "url", "browser.js"],
  ["browser", "inline", "browser-inline.js"],
  ["browser", "imported", "workerd.js"],
];

const IOREDIS_EXPORTS =
  "Redis, Cluster, Command, ScanStream, Pipeline, AbstractConnector, SentinelConnector, " +
  "SentinelIterator, ReplyError, print, database, WatchError, MaxRetriesPerRequestError, " +
  "CommandTimeoutDuringMaintenanceError, SocketTimeoutDuringMaintenanceError";

/**
 * @param {"node" | "browser"} platform
 * @param {string} entry
 * @param {string} outfile
 * @param {Record<string, string>} alias
 * @param {Record<string, string>} beside The imports that stay imports, of files beside the bundle.
 * @param {Record<string, string>} define
 */
function bundle(platform, entry, outfile, alias, beside = {}, define = {}) {
  return build({
    absWorkingDir: process.cwd(),
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform,
    format: outfile.endsWith(".cjs") ? "cjs" : "esm",
    target: "es2022",
    loader: { ".lua": "text" },
    inject: platform === "node" ? ["js/node/globals.ts"] : [],
    logOverride: { "commonjs-variable-in-esm": "silent" },
    alias,
    define,
    plugins: [
      {
        name: "beside",
        setup: (plugin) =>
          plugin.onResolve({ filter: /^[#.]/ }, ({ path }) =>
            beside[path] ? { path: beside[path], external: true } : undefined,
          ),
      },
    ],
  });
}

/** One copy of the classes, however a program's parts load them. */
function writeImportable(/** @type {string} */ folder, /** @type {string} */ name) {
  writeFileSync(`${folder}/${name}.js`, `export * from "./${name}.cjs";\n`);
}

async function buildEngine(/** @type {(typeof BUILDS)[number]} */ { entries, generated, dist, hasGuests }) {
  const wasm = readFileSync(`${generated}/ruddle_wasm_bg.wasm`);
  mkdirSync(dist, { recursive: true });
  writeFileSync(`${dist}/ruddle.wasm`, wasm);
  const inline = gzipSync(wasm, { level: 9 }).toString("base64");
  writeFileSync(`${dist}/inline.js`, `export default "${inline}";\n`);

  // The glue keeps its instance in variables of its own, so each instance needs a copy of those.
  const glue = transformSync(readFileSync(`${generated}/ruddle_wasm.js`, "utf8"), {
    format: "iife",
    globalName: "bindings",
  });
  const factory = `export function createBindings() {\n${glue.code}return bindings;\n}\n`;
  writeFileSync(`${generated}/bindings.js`, factory);

  // Bundles of one module may share an engine, and so they go by its name.
  const define = { BUILD: JSON.stringify({ name: createHash("sha1").update(wasm).digest("hex"), hasGuests }) };
  for (const [platform, loader, output] of BUNDLES) {
    const alias = { "#bindings": `./${generated}/bindings.js`, "#module": `./js/module/${loader}.ts` };
    const beside = { "#inline": "./inline.js", "#compiled": "./ruddle.wasm" };
    await bundle(platform, `${entries}/${platform}.ts`, `${dist}/${output}`, alias, beside, define);
  }
  writeImportable(dist, "node");
}

/** Their Lua scripts are shared with the Python package. */
async function buildPatterns() {
  for (const platform of /** @type {const} */ (["node", "browser"])) {
    const alias = { "#context": `./js/patterns/context-${platform}.ts`, "#lua": "../patterns" };
    const output = platform === "node" ? "patterns-node.cjs" : "patterns-browser.js";
    await bundle(platform, "js/patterns/index.ts", `dist/${output}`, alias);
  }
  writeImportable("dist", "patterns-node");
}

async function buildIoredis() {
  await bundle("node", "js/node/mock.ts", "dist/ioredis.cjs", {}, { "../node.js": "./node.cjs" });
  const exports = `export default ioredis;\nexport const { ${IOREDIS_EXPORTS} } = ioredis;\n`;
  writeFileSync("dist/ioredis.js", `import ioredis from "./ioredis.cjs";\n${exports}`);
  for (const name of ["ioredis.d.ts", "ioredis.d.mts"]) copyFileSync("ioredis.d.ts", `dist/types/${name}`);
}

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/types", { recursive: true });

execFileSync("node_modules/.bin/tsc", { stdio: "inherit" });
// Declarations that count as CommonJS serve both `import` and `require`.
writeFileSync("dist/types/package.json", '{ "type": "commonjs" }\n');

for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../${name}`, `dist/${name}`);

await Promise.all([...BUILDS.map(buildEngine), buildPatterns(), buildIoredis()]);
