/** Declares the tests. `connection` is options for ioredis, or a client of any version of it. */
export function testQueues(connection: object): void;
