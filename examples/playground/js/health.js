// Says whether the data is being stored, and when the engine does not answer.

import { byId, html, update } from "./dom.js";
import { settlesWithin } from "./engine.js";
import { print, renderFailure } from "./log.js";

const PERIOD_MS = 1000;
const SILENCE_MS = 1500;

const [promise, notice, remedy] = [byId("promise"), byId("notice"), byId("remedy")];

const CONDITIONS = {
  stored: { badge: "Saved in this browser", text: "", action: "" },
  off: {
    badge: "Not being saved",
    text: "Writes are not being saved, because appendonly is off. A reload will lose them.",
    action: "Turn it on",
  },
  full: {
    badge: "Not being saved",
    text:
      "The browser will store no more, so the last writes are not saved and new ones are refused. " +
      "Free some space, or download the data and delete it here.",
    action: "",
  },
  busy: { badge: "Busy", text: "The engine is running a long command.", action: "Restart it" },
  absent: {
    badge: "Waiting",
    text: "Waiting for the engine. It is paused, or is in another tab that is busy or frozen.",
    action: "",
  },
};

export class Health {
  #engine;
  /** @type {"stored" | "off" | "full"} */
  storage = "stored";
  /** @type {"busy" | "absent" | undefined} Why the engine does not answer. */
  #silence;
  #isChecking = false;
  #isStale = false;

  /** @param {import("./engine.js").Engine} engine */
  constructor(engine) {
    this.#engine = engine;
    remedy.addEventListener("click", () => {
      const cure = this.#silence ? this.restart() : engine.db.call("CONFIG", "SET", "appendonly", "yes");
      void cure.catch((error) => print(renderFailure(error))).then(() => this.check());
    });
    setInterval(() => document.hidden || engine.isMonitored || this.check(), PERIOD_MS);
  }

  async check() {
    this.#isStale = this.#isChecking;
    if (this.#isChecking) return;
    this.#isChecking = true;
    const asked = this.#engine.db.info("persistence").catch(() => "");
    while (!(await settlesWithin(asked, SILENCE_MS))) {
      const isIdle = await settlesWithin(this.#engine.ask("echo"), SILENCE_MS / 3);
      this.#silence = isIdle ? "absent" : "busy";
      if (!(await settlesWithin(asked, 0))) this.#show();
    }
    const info = await asked;
    if (info.includes("aof_enabled:0")) this.storage = "off";
    else if (info.includes("aof_last_write_status:err")) this.storage = "full";
    else if (info && this.storage !== "stored") await this.#confirmStored();
    [this.#isChecking, this.#silence] = [false, undefined];
    this.#show();
    if (this.#isStale) void this.check();
  }

  /** A log that has just been turned on has yet to be given the data. */
  async #confirmStored() {
    const flushed = this.#engine.db.flush().then(() => (this.storage = "stored"));
    await settlesWithin(flushed, SILENCE_MS);
  }

  /** Nothing else can end a command that is running. */
  async restart() {
    const warning = "Restarting the engine loses the writes that are not saved. Go on?";
    if (this.storage !== "stored" && !confirm(warning)) return;
    try {
      await this.#engine.start();
      print(html("i", "The engine has started again from its saved data, with default settings."));
    } catch (error) {
      print(renderFailure(error));
    }
  }

  #show() {
    const condition = this.#silence ?? this.storage;
    const { badge, text, action } = CONDITIONS[condition];
    document.body.dataset.health = condition;
    update(promise, [new Text(badge)]);
    update(byId("problem"), [new Text(text)]);
    update(remedy, [new Text(action)]);
    [notice.hidden, remedy.hidden] = [!text, !action];
  }
}
