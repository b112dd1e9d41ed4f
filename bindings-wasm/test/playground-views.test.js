// The playground's views of JSON documents, vector sets and arrays.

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
