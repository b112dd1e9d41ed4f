import { Console } from "./console.js";
import { byId, html } from "./dom.js";
import { Engine, PATH } from "./engine.js";
import { Grammar } from "./grammar.js";
import { Guide } from "./guide.js";
import { Health } from "./health.js";
import { remember } from "./history.js";
import { KeyBrowser } from "./keys.js";
import { print, renderFailure } from "./log.js";
import { Prompt } from "./prompt.js";
import { handleSnapshots } from "./snapshots.js";

const WELCOME =
  "The database runs in this page, and its tabs share it. Type a Redis command, or run a sample.";

async function start() {
  const engine = new Engine();
  await engine.start();
  const [grammar, info] = await Promise.all([Grammar.of(engine.db), engine.db.info("server")]);

  const [keys, health] = [new KeyBrowser(engine), new Health(engine)];
  const refresh = () => {
    keys.refresh();
    void health.check();
  };
  const terminal = new Console(engine, grammar, {
    onUse: ({ key, group }) => keys.follow(key, group),
    onChange: () => engine.isMonitored || refresh(),
    restart: () => health.restart(),
  });
  const prompt = new Prompt(grammar, terminal, () => keys.words());
  const guide = new Guide((lines) => {
    keys.clearFilter();
    lines.forEach(remember);
    void terminal.submit(lines.join("\n"));
  });
  handleSnapshots(engine, health, refresh);

  guide.start();
  refresh();
  byId("status").textContent = `Ruddle ${/ruddle_version:(\S+)/.exec(info)?.[1]} · ${PATH}`;
  print(html("i", WELCOME));
  // On a phone, focus would bring up the keyboard over the page.
  if (matchMedia("(pointer: fine)").matches) prompt.focus();
}

await start().catch((error) => {
  byId("status").textContent = byId("promise").textContent = "Could not start";
  print(renderFailure(error));
});
