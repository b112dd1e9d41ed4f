// openCli: lines and replies as in ruddle-cli.

import assert from "node:assert/strict";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { openCli } from "ruddle";

import { opened, start, until } from "./support.js";

const SCRIPT = String.raw`SET text "a \"quoted\"\x00\xff\n line"
GET text
"\xff\x1e" unknown
SET zh 你好　世界
MGET zh missing
RPUSH list 1 2 3 4 5 6 7 8 9 10 a"b c"
LRANGE list 0 -1
HSET hash 2 a 1 b "\xff" c
HGETALL hash
ZADD board 1.5 ann inf bob
ZRANGE board 0 -1 WITHSCORES
EVAL "redis.setresp(3) return {true, {}, {double = 2}, {map = {}}, {ok = '\\30n'}, {err = 'E'}}" 0
VADD vectors VALUES 2 1 0 a NOQUANT
VSIM vectors ELE a WITHSCORES
WATCH text
WATCH text
SET text changed
MULTI
EXEC
SET text again
MULTI
INCR text
DBSIZE
EXEC
`;

for (const protocol of ["2", "3"]) {
  test(`it prints what ruddle-cli prints, in RESP${protocol}`, async () => {
    assert.ok(process.env.RUDDLE_SERVER, "RUDDLE_SERVER names a server, with ruddle-cli beside it");
    const { port } = new URL(await (await opened(undefined, { protectedMode: false })).listen());
    const program = join(dirname(process.env.RUDDLE_SERVER), "ruddle-cli");
    const native = start(program, ["-h", "127.0.0.1", "-p", port, `-${protocol}`, "--no-raw"]);
    native.child.stdin.end(SCRIPT);
    await once(native.child, "close");

    const cli = await openCli(await opened());
    await cli.run(["HELLO", protocol]);
    let printed = "";
    for (const { words } of cli.split(SCRIPT)) printed += `${(await cli.run(words)).text}\n`;
    assert.equal(printed, native.printed);
  });
}

test("a text is split into lines, or refused whole", async () => {
  const cli = await openCli(await opened());
  const lines = cli.split("SET a 'b\nc'\r\n\n 2 INCR n \nhelp get\nCLEAR\nexit");
  assert.deepEqual(
    lines.map(({ text, intent, times, words }) => [text, intent, times, words.map((w) => `${Buffer.from(w)}`)]),
    [
      ["SET a 'b\nc'", "run", 1, ["SET", "a", "b\nc"]],
      ["2 INCR n", "run", 2, ["INCR", "n"]],
      ["help get", "help", 1, ["get"]],
      ["CLEAR", "clear", 1, []],
      ["exit", "quit", 1, []],
    ],
  );
  assert.throws(() => cli.split("PING\nGET 'a"), /SyntaxError: .* on line 2 is never closed/);
  assert.throws(() => cli.split("GET 'a'b"), /SyntaxError: .*no space after it/);
  assert.match(cli.help(["get"]), /GET key\n {2}summary: /);
});

test("a printout has roles, and a limit", async () => {
  const db = await opened();
  const cli = await openCli(db, { maxLength: 40 });
  assert.deepEqual(await cli.run(["EVAL", "return {7, 'a'}", 0]), {
    text: '1) (integer) 7\n2) "a"',
    parts: [["frame", "1) (integer) "], ["number", "7"], ["frame", "\n2) "], ["quoted", '"a"']],
    isError: false,
    isCut: false,
  });
  const long = await cli.run(["ECHO", "x".repeat(100)]);
  assert.deepEqual([long.text, long.isCut], [`"${"x".repeat(39)}`, true]);
  assert.equal((await cli.run(["GET"])).isError, true);
  assert.match((await cli.run(["INFO", "server"])).text, /^# Server\r\n/);
  assert.throws(() => cli.print(Buffer.from("*2\r\n:1\r\n")), /cannot read the reply/);
  assert.throws(() => cli.print(Buffer.from(`${"*1\r\n".repeat(5000)}:1\r\n`)), /cannot read the reply/);
  assert.equal(cli.print(Buffer.from(`${"*1\r\n".repeat(299)}:1\r\n`)).length, 1);
  await assert.rejects(openCli(db, { maxLength: 0 }), RangeError);
});

test("a wait can be ended, and messages are printed", async () => {
  const db = await opened();
  const [cli, stop] = [await openCli(db), new AbortController()];
  const waiting = cli.run(["BLPOP", "jobs", 0], { signal: stop.signal });
  stop.abort();
  await assert.rejects(waiting, { name: "AbortError" });

  /** @type {string[]} */
  const heard = [];
  const subscription = await cli.listen(["SUBSCRIBE", "news"], ({ text }) => heard.push(text));
  db.publish("news", "tea");
  await until(() => heard.length > 0);
  assert.deepEqual(heard, ['1) "message"\n2) "news"\n3) "tea"']);
  subscription.unsubscribe();
  assert.equal(db.publish("news", "more"), 0);
});
