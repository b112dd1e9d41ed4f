// Opens, downloads and deletes all the data.

import { byId, html, inputById } from "./dom.js";
import { print, renderFailure, scrollToEnd } from "./log.js";
import { counted } from "./text.js";

/**
 * @param {import("./engine.js").Engine} engine
 * @param {import("./health.js").Health} health
 * @param {() => void} onChange
 */
export function handleSnapshots(engine, health, onChange) {
  const { db } = engine;
  const [picker, drop] = [inputById("file"), byId("drop")];

  /** @param {Promise<string | undefined>} outcome */
  const report = (outcome) =>
    outcome.then(
      (text) => text && print(html("i", text)),
      (error) => print(renderFailure(error)),
    ).finally(() => (scrollToEnd(), onChange()));

  /** What all the numbered databases hold, in words. It is empty if they hold nothing. */
  async function contents() {
    const [info, libraries] = await Promise.all([db.info("keyspace"), db.call("FUNCTION", "LIST")]);
    const keys = [...info.matchAll(/:keys=(\d+)/g)].reduce((sum, [, count]) => sum + Number(count), 0);
    const { length } = /** @type {unknown[]} */ (libraries);
    const functions = length && counted(length, "function library", "function libraries");
    return [keys && counted(keys, "key"), functions].filter(Boolean).join(" and ");
  }

  /** @param {File | undefined} file */
  async function load(file) {
    if (!file) return undefined;
    const old = await contents();
    if (old && !confirm(`Replace ${old} with ${file.name}?`)) return undefined;
    await db.importRdb(new Uint8Array(await file.arrayBuffer()));
    return `Opened ${file.name}: ${(await contents()) || "it is empty"}.`;
  }

  async function download() {
    const rdb = await db.exportRdb();
    const href = URL.createObjectURL(new Blob([rdb]));
    Object.assign(document.createElement("a"), { href, download: "dump.rdb" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return `Saved dump.rdb: ${counted(rdb.length, "byte")}.`;
  }

  async function reset() {
    const old = await contents();
    if (old && !confirm(`Delete ${old}?`)) return undefined;
    await db.flushall();
    // That makes room, but until it has, every other write is refused.
    if (health.storage === "full") await db.flush();
    await Promise.all([db.call("FUNCTION", "FLUSH"), db.call("SCRIPT", "FLUSH")]);
    return old ? `Deleted ${old}.` : "There is nothing to delete.";
  }

  byId("import").addEventListener("click", () => picker.click());
  byId("export").addEventListener("click", () => report(download()));
  byId("reset").addEventListener("click", () => report(reset()));
  picker.addEventListener("change", () => {
    void report(load(picker.files?.[0]));
    // So that choosing the same file again is a change.
    picker.value = "";
  });

  // The cover lies over the whole page, so only it hears of leaving and dropping.
  document.addEventListener("dragenter", ({ dataTransfer }) => {
    if (dataTransfer?.types.includes("Files")) drop.hidden = false;
  });
  drop.addEventListener("dragleave", () => (drop.hidden = true));
  drop.addEventListener("dragover", (event) => event.preventDefault());
  drop.addEventListener("drop", (event) => {
    event.preventDefault();
    drop.hidden = true;
    void report(load(event.dataTransfer?.files[0]));
  });
}
