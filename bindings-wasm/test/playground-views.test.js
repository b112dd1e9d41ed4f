// The playground's views of JSON documents, vector sets, arrays and time series.

import assert from "node:assert/strict";
import { test } from "node:test";

import { newProfile } from "./pages.js";
import { enter, visit, whenShown } from "./visitor.js";

const MARKUP = "<img src=x onerror=alert(1)>";

test("an array shows its gaps, and its largest indexes exactly", async (context) => {
  const page = await visit(await newProfile(context));
  await enter(page, `ARMSET a 1 '${MARKUP}' 2 b 9007199254740993 c 18446744073709551614 d`);
  await whenShown(page, "a", `⋮1 empty slot1${MARKUP}2b⋮9,007,199,254,740,990 empty slots9007199254740993c`);
  await whenShown(page, "a", /length 18,446,744,073,709,551,615.*18446744073709551614d/s);
  assert.equal(await page.locator("main img").count(), 0);
  await enter(page, `ARSET a 3 ${"x ".repeat(1000)}`);
  await whenShown(page, "a", "1,004 elements, 200 shown");
});

for (const [size, padding] of /** @type {const} */ ([["small", 1], ["large", 300_000]])) {
  test(`a ${size} document is a tree, with its own order and digits`, async (context) => {
    const page = await visit(await newProfile(context));
    const rows = JSON.stringify(Array.from({ length: 120 }, (_, id) => ({ id })));
    const odd = `"2": 9007199254740993, "1": 1.0, "${MARKUP}": "${MARKUP}", "a.b \\"c\\"": null, "": {}`;
    await enter(page, `JSON.SET doc $ '{${odd}, "rows": ${rows}, "pad": "${"x".repeat(padding)}"}'`);
    const shown = `2900719925474099311.0${MARKUP}"${MARKUP}"a.b "c"null""{}rows[120 elements]`;
    await whenShown(page, "doc", shown);
    await whenShown(page, "doc", padding > 1 ? "A string of 300,000 bytes." : 'pad"x"');
    assert.equal(await page.locator("main img").count(), 0);

    await page.getByRole("button", { name: "70 more" }).click();
    await page.locator('[value="$.rows[99]"][aria-expanded=false]').press("Enter");
    await whenShown(page, "doc", "99{1 member}id9920 more");
    await enter(page, "JSON.NUMINCRBY doc $.rows[99].id 1");
    await whenShown(page, "doc", "99{1 member}id100");
    await page.getByRole("button", { name: "rows" }).click();
    await whenShown(page, "doc", "rows[120 elements]pad");
  });
}

test("a document may be a single value", async (context) => {
  const page = await visit(await newProfile(context));
  await enter(page, String.raw`JSON.SET doc $ '"a \" [b], \\"'`);
  await whenShown(page, "doc", String.raw`$"a \" [b], \\"`);
});

test("a vector set shows the neighbours of the point that is chosen", async (context) => {
  const page = await visit(await newProfile(context));
  await enter(page, `VADD v VALUES 2 1 0 9 NOQUANT SETATTR '{"a": "${MARKUP}"}'`);
  await whenShown(page, "v", "1 vector · 2 dimensions · f32");
  for (const rest of ["0 1 10", `3 4 '${MARKUP}'`, '-1 0 "\\xff"']) await enter(page, `VADD v VALUES 2 ${rest} NOQUANT`);
  await page.locator(".plane").getByRole("button", { name: "\\xff" }).click();
  await page.getByRole("button", { name: "Nearest", exact: true }).click();
  await whenShown(page, "v", `Most like "\\xff", where 1 is the same direction100.5${MARKUP}0.290`);
  await page.getByRole("button", { name: "Vectors" }).click();
  await whenShown(page, "v", `9{"a": "${MARKUP}"}`);
  assert.equal(await page.locator("main img").count(), 0);
});

test("of many long vectors, only a few are read", async (context) => {
  const page = await visit(await newProfile(context));
  const add = "redis.call('VADD', 'v', 'FP32', string.rep(struct.pack('<ff', i, 60 - i), 1000), i)";
  await enter(page, `EVAL "for i = 1, 60 do ${add} end" 0`);
  await whenShown(page, "v", /60 vectors, [12]\d shown · 2,000 dimensions/);
});

test("a time series is a line, whatever its numbers", async (context) => {
  const page = await visit(await newProfile(context));
  await enter(page, "TS.CREATE t LABELS note '<img src=x>'");
  await whenShown(page, "t", "0 samples · note=<img src=x>");
  await enter(page, "TS.MADD t 0 -1e308 t 1 nan t 9223372036854775807 1e308");
  await page.locator('.chart polyline[points="14,196 386,26"]').waitFor();
  await page.getByRole("button", { name: "Samples", exact: true }).click();
  await whenShown(page, "t", "92233720368547758071e+30811970-01-01 00:00:00.001NaN");
  assert.equal(await page.locator("main img").count(), 0);
});
