import { openShared } from "ruddle";

import { Console, print } from "./console.js";
import { byId, html } from "./dom.js";
import { Grammar } from "./grammar.js";
import { Guide } from "./guide.js";
import { KeyBrowser } from "./keys.js";
import { Prompt } from "./prompt.js";
import { render } from "./replies.js";
import { handleSnapshots } from "./snapshots.js";

const PATH = "idb://playground";

async function start() {
  // The console has a connection to itself, so that its MULTI queues none of the page's commands.
  const [typed, own] = await Promise.all([openShared(PATH), openShared(PATH)]);
  const docs = /** @type {unknown} */ (await own.call("COMMAND", "DOCS"));
  const grammar = new Grammar(/** @type {Record<string, import("./grammar.js").Doc>} */ (docs));

  /** @type {Console} */
  const terminal = new Console(typed, grammar, () => keys.refresh());
  const keys = new KeyBrowser(own, () => terminal.selected);
  const prompt = new Prompt(grammar, () => keys.words(), run);
  const guide = new Guide((lines, key) => {
    if (key) keys.choose(key);
    run(lines);
  });
  guide.start();
  handleSnapshots(own, () => keys.refresh());

  let last = Promise.resolve();
  /** @param {string[]} lines */
  function run(lines) {
    for (const line of lines.map((text) => text.trim()).filter(Boolean)) {
      last = last.then(() => terminal.run(line));
      prompt.remember(line);
    }
  }

  const version = /ruddle_version:(\S+)/.exec(await own.info("server"))?.[1];
  byId("status").textContent = `Ruddle ${version} · ${PATH}`;
  print(html("i", "Type a command, or run a sample. Data survives a reload, and tabs share it."));
  // On a phone, focus would bring up the keyboard over the page.
  if (matchMedia("(pointer: fine)").matches) byId("command").focus({ preventScroll: true });
}

await start().catch((error) => {
  byId("status").textContent = "Could not start";
  print(render(error));
});
