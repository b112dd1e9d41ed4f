import { db, edition } from "../../db.js";

export function GET() {
  return new Response(`${edition} ${db.incr("visits")}`);
}
