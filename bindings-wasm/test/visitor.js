// What a visitor does in examples/playground.

import { ORIGIN } from "./pages.js";
import { until } from "./support.js";

/** @typedef {import("./pages.js").Page} Page */

export async function visit(/** @type {import("./pages.js").Profile} */ profile) {
  const page = await profile.newPage();
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(`${ORIGIN}/examples/playground/`);
  await page.locator("#status", { hasText: "idb://playground" }).waitFor({ state: "attached" });
  return page;
}

/**
 * @param {Page} page
 * @param {string} text
 */
export async function send(page, text) {
  await page.fill("#command", text);
  await page.press("#command", "Enter");
}

/**
 * Returns the last reply.
 * @param {Page} page
 * @param {string} text
 */
export async function enter(page, text) {
  await send(page, text);
  const reply = page.locator(".reply").last();
  await until(async () => (await reply.locator(".pending").count()) === 0);
  return (await reply.textContent()) ?? "";
}

/**
 * Waits until the key browser shows a key, with some text.
 * @param {Page} page
 * @param {string} key
 * @param {string | RegExp} hasText
 */
export async function whenShown(page, key, hasText) {
  const has = page.getByRole("heading", { name: key, exact: true });
  await page.locator("#detail", { has }).filter({ hasText }).waitFor();
}

/**
 * @param {Page} page
 * @param {string} key
 * @param {string | RegExp} hasText
 */
export async function inspect(page, key, hasText) {
  await page.locator("#keys .key").getByText(key, { exact: true }).click();
  await whenShown(page, key, hasText);
}

/**
 * @param {Page} page
 * @param {string} name
 */
export async function runSample(page, name) {
  await page.getByRole("button", { name, exact: true }).click();
  for (let left = await page.locator("#steps li").count(); left > 0; left--) await page.click("#next");
  const hasText = (await page.locator("#steps code").last().textContent()) ?? "";
  await page.locator(".entry", { hasText }).locator(".printout").first().waitFor();
}

/**
 * @param {Page} page
 * @param {Uint8Array<ArrayBuffer>} rdb
 */
export async function drop(page, rdb) {
  const dataTransfer = await page.evaluateHandle((base64) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(atob(base64), (sign) => sign.charCodeAt(0))], "dump.rdb"));
    return transfer;
  }, Buffer.from(rdb).toString("base64"));
  await page.dispatchEvent("main", "dragenter", { dataTransfer });
  await page.locator("#drop:visible").dispatchEvent("drop", { dataTransfer });
}
