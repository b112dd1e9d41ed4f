// Bitmaps: a bit for each day of a user's month, and a bit for each user of a day.

import { open } from "ruddle";

const db = await open();

function signIn(user, day) {
  db.multi()
    .setbit(`sign-ins:${user}:2030-01`, day - 1, 1)
    .setbit(`active:2030-01-${day}`, user, 1)
    .exec();
}

/** The month so far is read as one integer, whose lowest bit is today. */
function streak(user, today) {
  let [days] = db.call("BITFIELD_RO", `sign-ins:${user}:2030-01`, "GET", `u${today}`, 0);
  let length = 0;
  for (; days & 1; days >>>= 1) length++;
  return length;
}

for (const day of [1, 3, 4, 5]) signIn(7, day);
for (const day of [4, 5]) signIn(1000, day);
signIn(42, 3);
console.log("user 7:", db.bitcount("sign-ins:7:2030-01"), "days, streak", streak(7, 5));

const days = [3, 4, 5].map((day) => `active:2030-01-${day}`);
db.bitop("OR", "active:any", days);
db.bitop("AND", "active:all", days);
console.log("active on any day:", db.bitcount("active:any"), "on all:", db.bitcount("active:all"));
await db.close();

// Prints:
// user 7: 4 days, streak 3
// active on any day: 3 on all: 1
