// Chat rooms. A message goes to those who listen at that moment, and is not kept.

import { open } from "ruddle";

const db = await open();
console.log("heard by", db.publish("room:tea", "anyone?"));

await new Promise((resolve) => {
  db.subscribe("room:tea", (message) => console.log("ann reads:", message));
  db.psubscribe("room:*", (message, room) => {
    if (message === "bye") resolve(room);
  });
  console.log("heard by", db.publish("room:tea", "hello"));
  console.log("heard by", db.publish("room:chess", "bye"));
}).then((room) => console.log("the moderator closes", room));
await db.close();

// Prints:
// heard by 0
// heard by 2
// heard by 1
// ann reads: hello
// the moderator closes room:chess
