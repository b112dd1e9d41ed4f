// The packed package, installed outside the checkout. RUDDLE_TARBALL names one that is made already.

import assert from "node:assert/strict";
import { cpSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";

import { newProfile, serve } from "./pages.js";
import { ROOT, freePort, newFolder, run } from "./support.js";

const PRINTED = "bob has 2.5 points";
const TOOLS = join(ROOT, "bindings-wasm/node_modules/.bin");
const BUNDLERS = join(ROOT, "bindings-wasm/test/node_modules");

const app = newFolder();
const pack = () => run(app, "npm", "pack", "--silent", join(ROOT, "bindings-wasm"));
const tarball = process.env.RUDDLE_TARBALL ?? join(app, (await pack()).trim());
writeFileSync(join(app, "package.json"), '{ "type": "module" }');
await run(app, "npm", "install", "--offline", "--no-audit", resolve(tarball));
for (const file of ["node/quickstart.js", "browser/index.html", "browser/main.js"]) {
  cpSync(join(ROOT, "examples", file), join(app, file.replace(/.*\//, "")));
}

/**
 * Visits examples/browser twice, as it has been built in a folder of the app.
 * @param {import("node:test").TestContext} context
 * @param {string} url
 */
async function visit(context, url) {
  const page = await (await newProfile(context)).newPage();
  for (const visits of [1, 2]) {
    await page.goto(url);
    assert.equal(await page.textContent("output:not(:empty)"), `${PRINTED}, on visit ${visits}`);
  }
}

/** Gives a page to the main.js that a bundler has written, and returns its URL. */
async function pageFor(/** @type {string} */ folder) {
  const page = '<output></output><script type="module" src="main.js"></script>';
  writeFileSync(join(app, folder, "index.html"), page);
  return serve(join(app, folder));
}

test("it has a module for each build, no dependency and no install script", () => {
  const installed = join(app, "node_modules/ruddle");
  const { dependencies, scripts } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  assert.deepEqual([dependencies, scripts], [undefined, undefined]);
  const files = readdirSync(installed, { recursive: true, encoding: "utf8" });
  assert.deepEqual(files.filter((name) => name.endsWith(".wasm")).toSorted(), [
    "dist/lite/ruddle.wasm",
    "dist/ruddle.wasm",
  ]);
});

test("Node takes it by import, by require, and in a bundle", async () => {
  const required = `require("ruddle").open().then((db) => console.log(db.echo("${PRINTED}")));`;
  writeFileSync(join(app, "required.cjs"), required);
  const flags = ["--bundle", "--platform=node"];
  const [esm, cjs] = [join(newFolder(), "bundle.mjs"), join(newFolder(), "bundle.cjs")];
  await run(app, `${TOOLS}/esbuild`, "quickstart.js", ...flags, "--format=esm", `--outfile=${esm}`);
  await run(app, `${TOOLS}/esbuild`, "required.cjs", ...flags, `--outfile=${cjs}`);
  for (const program of ["quickstart.js", "required.cjs", esm, cjs]) {
    assert.equal(await run(app, process.execPath, program), `${PRINTED}\n`, program);
  }
});

test("a bundle holds only the build that it imports", async () => {
  const targets = [["--platform=node"], [], ["--conditions=workerd", "--loader:.wasm=file"]];
  for (const [entry, folder] of Object.entries({ ruddle: "dist", "ruddle/lite": "dist/lite" })) {
    writeFileSync(join(app, "one.js"), `export { open } from "${entry}";`);
    for (const target of targets) {
      const flags = ["--bundle", "--format=esm", `--outdir=${newFolder()}`, "--metafile=meta.json"];
      await run(app, `${TOOLS}/esbuild`, "one.js", ...flags, ...target);
      const { inputs } = JSON.parse(readFileSync(join(app, "meta.json"), "utf8"));
      const folders = new Set(Object.keys(inputs).map((path) => dirname(path)));
      assert.deepEqual(folders, new Set([".", `node_modules/ruddle/${folder}`]));
    }
  }
});

test("a bare module script", async (context) => {
  await visit(context, await serve(app));
});

test("esbuild", async (context) => {
  await run(app, `${TOOLS}/esbuild`, "main.js", "--bundle", "--format=esm", "--outdir=esbuild");
  await visit(context, await pageFor("esbuild"));
});

test("webpack", async (context) => {
  const config = { mode: "production", entry: "./main.js", output: { path: join(app, "webpack") } };
  const source = `
    require(${JSON.stringify(join(BUNDLERS, "webpack"))})(${JSON.stringify(config)}, (error, stats) => {
      console.log(error ?? stats.toString("errors-only"));
    });`;
  assert.equal((await run(app, process.execPath, "--input-type=commonjs", "-e", source)).trim(), "");
  assert.ok(readdirSync(join(app, "webpack")).some((name) => name.endsWith(".wasm")));
  await visit(context, await pageFor("webpack"));
});

test("Vite's build", async (context) => {
  await run(app, `${BUNDLERS}/.bin/vite`, "build", "--outDir", "vite");
  assert.ok(readdirSync(join(app, "vite/assets")).some((name) => name.endsWith(".wasm")));
  await visit(context, await serve(join(app, "vite")));
});

test("Vite's development server", async (context) => {
  const { createServer } = await import("vite");
  const server = await createServer({
    root: app,
    logLevel: "error",
    server: { host: "127.0.0.1", port: await freePort() },
  });
  context.after(() => server.close());
  await visit(context, (await server.listen()).resolvedUrls?.local[0] ?? "");
});

test("the manifest for installing from git agrees with the package's", () => {
  const [root, inner] = ["", "bindings-wasm"].map((folder) => {
    const text = readFileSync(join(ROOT, folder, "package.json"), "utf8");
    return { ...JSON.parse(text.replaceAll("bindings-wasm/", "")), scripts: {}, devDependencies: {} };
  });
  assert.deepEqual(root, inner);
});
