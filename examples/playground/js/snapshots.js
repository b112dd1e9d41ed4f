// Opens, downloads and deletes all the data.

import { print } from "./console.js";
import { byId, html, inputById } from "./dom.js";
import { render } from "./replies.js";
import { counted } from "./text.js";

/**
 * @param {import("ruddle").SharedDatabase} db
 * @param {() => void} onChange
 */
export function handleSnapshots(db, onChange) {
  const [picker, drop] = [inputById("file"), byId("drop")];

  /** @param {Promise<string | undefined>} outcome */
  const report = (outcome) =>
    outcome.then(
      (text) => text && print(html("i", text)),
      (error) => print(render(error)),
    ).finally(onChange);

  /** Of all the numbered databases together. */
  async function countKeys() {
    const counts = (await db.info("keyspace")).matchAll(/:keys=(\d+)/g);
    return [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
  }

  /** @param {File | undefined} file */
  async function load(file) {
    if (!file) return undefined;
    const count = await countKeys();
    if (count > 0 && !confirm(`Replace ${counted(count, "key")} with ${file.name}?`)) return undefined;
    await db.importRdb(new Uint8Array(await file.arrayBuffer()));
    return `Opened ${file.name}: ${counted(await countKeys(), "key")}.`;
  }

  async function download() {
    const rdb = await db.exportRdb();
    const href = URL.createObjectURL(new Blob([rdb]));
    Object.assign(document.createElement("a"), { href, download: "dump.rdb" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return `Saved dump.rdb: ${counted(rdb.length, "byte")}.`;
  }

  async function reset() {
    const count = await countKeys();
    if (count > 0 && !confirm(`Delete ${counted(count, "key")}?`)) return undefined;
    await db.flushall();
    return `Deleted ${counted(count, "key")}.`;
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
