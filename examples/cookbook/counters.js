// Counters: serial numbers, views for each page, and views for each day that tidy themselves away.

import { open } from "ruddle";

const WEEK_SECONDS = 7 * 86_400;
const db = await open();

function countView(page, day) {
  db.multi()
    .hincrby("views", page, 1)
    .incr(`views:${day}`)
    .expire(`views:${day}`, WEEK_SECONDS, { nx: true })
    .exec();
}

console.log("invoices", db.incr("invoice"), db.incr("invoice"));
for (const page of ["/home", "/prices", "/home"]) countView(page, "2030-01-01");
console.log("/home:", db.hget("views", "/home"), "that day:", db.get("views:2030-01-01"));
db.advance(WEEK_SECONDS + 1);
console.log("a week later:", db.get("views:2030-01-01"));
await db.close();

// Prints:
// invoices 1 2
// /home: 2 that day: 3
// a week later: null
