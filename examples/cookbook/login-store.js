// Logins that all of a site's servers share. Each ends after 30 minutes without a request.

import { randomUUID } from "node:crypto";

import { Redis } from "ioredis";
import { open } from "ruddle";

const IDLE_SECONDS = 30 * 60;

async function logIn(client, user) {
  const token = randomUUID();
  await client.set(`login:${token}`, user, "EX", IDLE_SECONDS);
  return token;
}

const whoIs = (client, token) => client.getex(`login:${token}`, "EX", IDLE_SECONDS);
const logOut = (client, token) => client.del(`login:${token}`);

const db = await open();
const url = await db.listen();
const [shop, forum] = [new Redis(url), new Redis(url)];

const ann = await logIn(shop, "ann");
const bob = await logIn(shop, "bob");
db.advance(20 * 60);
console.log("the forum knows", await whoIs(forum, ann));
db.advance(20 * 60);
console.log("after 40 minutes:", await whoIs(shop, ann), await whoIs(shop, bob));
await logOut(forum, ann);
console.log("after logging out:", await whoIs(shop, ann));

await Promise.all([shop.quit(), forum.quit()]);
await db.close();

// Prints:
// the forum knows ann
// after 40 minutes: ann null
// after logging out: null
