import { db } from "../db.js";

export default function Page() {
  return <p>{db.incr("visits")}</p>;
}
