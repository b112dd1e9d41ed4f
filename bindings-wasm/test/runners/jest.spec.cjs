jest.mock("ioredis", () => require("ruddle/ioredis"));

const { Lock } = require("ruddle/patterns");

require("./cases.cjs")({
  test,
  expect,
  afterEach,
  timers: jest,
  ioredis: require("ioredis"),
  ruddle: require("ruddle"),
  // These two do not work under Jest's jsdom, with any server.
  ...(typeof window === "undefined" && { bullmq: require("bullmq"), redis: require("redis") }),
});

test("ruddle/lite and the patterns load", async () => {
  expect(require("ruddle/lite").openSync().incr("n")).toBe(1);
  expect(await new Lock(require("ruddle").openSync(), "job").run(async () => "ran")).toBe("ran");
});
