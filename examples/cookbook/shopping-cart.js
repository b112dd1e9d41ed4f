// A shopping cart in a hash. It is dropped 30 days after the last change.

import { open } from "ruddle";

const KEEP_SECONDS = 30 * 86_400;
const CENTS = { tea: 450, mug: 900, spoon: 150 };
const db = await open();

function add(user, product, quantity) {
  db.multi().hincrby(`cart:${user}`, product, quantity).expire(`cart:${user}`, KEEP_SECONDS).exec();
}

/** Reads and empties it in one step, so that a second click buys nothing. */
function checkOut(user) {
  const [cart] = db.multi().hgetall(`cart:${user}`).del(`cart:${user}`).exec();
  return Object.entries(cart).reduce((sum, [product, count]) => sum + CENTS[product] * count, 0);
}

add("ann", "tea", 2);
add("ann", "mug", 1);
add("ann", "spoon", 1);
add("ann", "tea", 1);
db.hdel("cart:ann", "spoon");
console.log(JSON.stringify(db.hgetall("cart:ann")));
console.log("to pay:", checkOut("ann"), "and then:", checkOut("ann"));
await db.close();

// Prints:
// {"tea":"3","mug":"1"}
// to pay: 2250 and then: 0
