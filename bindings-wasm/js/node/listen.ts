// Serves the engine on a TCP port or a unix socket.

import { once } from "node:events";
import { type Socket, connect, createServer, isIPv6 } from "node:net";
import { pipeline } from "node:stream";

import type { ListenOptions } from "../clients.js";
import type { Engine } from "../engine.js";
import { wrongType } from "../errors.js";
import { Connection } from "./connection.js";
import { absolute, removeSocket, statSocket } from "./files.js";

type Place = { host?: string; port?: number; path?: string };

/** @internal */
export async function listen(engine: Engine, options: ListenOptions): Promise<string> {
  if (typeof options !== "object" || options === null) {
    throw wrongType("options", "an object", options);
  }
  const { host, port = 0, path: given, ...others } = options as Place;
  const [stray] = Object.keys(others);
  if (stray) throw new TypeError(`there is no option '${stray}', only host, port, path`);
  const path = given === undefined ? undefined : absolute(given);
  const password = engine.drive((it) => (path ? undefined : it.guardPort()));
  if (path) await removeIfAbandoned(path);

  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
    serve(engine, socket, path),
  );
  // An empty host would mean every interface. Unless it is exclusive, the workers of a cluster
  // share one port, and a client reaches any of their databases.
  server.listen({ ...(path ? { path } : { host: host || "127.0.0.1", port }), exclusive: true });
  await once(server, "listening");
  // A failure to accept one connection, for want of descriptors say, must not end the program.
  server.on("error", (error) => process.emitWarning(error));
  engine.endListeners.add(() => server.close());
  if (!engine.isOpen) server.close();
  engine.drive(() => undefined);

  const address = server.address();
  if (typeof address !== "object" || address === null) return `unix://${path}`;
  const login = password === undefined ? "" : `default:${password}@`;
  return `redis://${login}${endpoint(address.address, address.port)}`;
}

/** A process that is killed leaves its socket's file behind. */
async function removeIfAbandoned(path: string): Promise<void> {
  if (!statSocket(path)?.isSocket()) return;
  const probe = connect(path);
  try {
    await once(probe, "connect");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ECONNREFUSED") removeSocket(path);
  } finally {
    probe.destroy();
  }
}

/** @internal */
export function serve(engine: Engine, socket: Socket, path: string | undefined): void {
  if (!engine.isOpen) return void socket.destroy();
  const remote = path ? `${path}:0` : endpoint(socket.remoteAddress, socket.remotePort);
  const local = path ? `${path}:0` : endpoint(socket.localAddress, socket.localPort);
  const connection = new Connection(engine, (host) => host.connectRemote(remote, local));
  socket.pipe(connection);
  // However the replies end, so does the client.
  pipeline(connection, socket, () => {
    connection.destroy();
    socket.destroy();
  });
}

function endpoint(host = "", port = 0): string {
  return isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
}
