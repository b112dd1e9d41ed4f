// Ends a process that tries to dial over TCP, so that a mock which leaks reaches no server.

const { Socket } = require("node:net");

const { connect } = Socket.prototype;
// Vitest replaces it.
const exit = process.exit.bind(process);
Socket.prototype.connect = function (...args) {
  const [first] = args.flat();
  if (first?.path) return connect.apply(this, args);
  console.error("a test has tried to use the network:", first?.host, first?.port ?? first);
  return exit(1);
};
