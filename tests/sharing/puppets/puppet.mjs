// ../puppet.py says what this does. Its first argument is `open` or `openShared`.

import { createInterface } from "node:readline";

import * as ruddle from "ruddle";

const [opener, folder, ...pairs] = process.argv.slice(2);
const messages = [];
let db;
let wake = () => undefined;

function kindOf(error) {
  if (/, and this call /.test(error.message)) return "interrupted";
  if (error instanceof ruddle.StorageError && /another writer/.test(error.message)) return "locked";
  if (error instanceof ruddle.ReplyError) return "refused";
  return error instanceof RangeError ? "invalid" : "other";
}

async function answer(work) {
  try {
    const parts = [await work()].flat(Infinity).filter((part) => part !== null && part !== undefined);
    console.log(["ok", ...parts].join(" "));
  } catch (error) {
    console.log(kindOf(error), error.message);
  }
}

async function next(milliseconds) {
  if (messages.length === 0) {
    let timer;
    await new Promise((resolve) => (timer = setTimeout((wake = resolve), milliseconds)));
    clearTimeout(timer);
  }
  return messages.shift();
}

async function run(command, ...args) {
  if (command === "NEXT") return next(Number(args[0]));
  if (command !== "SUBSCRIBE") return db.call(command, ...args);
  return void (await db.subscribe(args, (message) => wake(messages.push(message))));
}

await answer(async () => {
  const options = {};
  for (let at = 0; at < pairs.length; at += 2) {
    const name = pairs[at].replace("read-only", "readOnly");
    options[name] = pairs[at + 1] === "yes" || pairs[at + 1];
  }
  db = await ruddle[opener](folder, options);
});
for await (const line of createInterface(process.stdin)) {
  if (line === "CLOSE") await db.close();
  if (line === "CLOSE" || line === "EXIT") process.exit(0);
  await answer(() => run(...line.split(" ")));
}
