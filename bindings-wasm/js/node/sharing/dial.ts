// A guest's end of a holder's sockets.

/* oxlint-disable no-underscore-dangle -- Those are the names that a stream's subclass overrides. */

import { Socket } from "node:net";

import { byShortPath } from "../sockets.js";

type Callback = (error?: Error | null) => void;

/** What connecting gives while nobody listens, or while a holder accepts nothing. */
const ABSENCES = ["ENOENT", "ENOTSOCK", "ECONNREFUSED", "ECONNRESET", "EAGAIN"];

/** A failed write would end a plain socket, with the holder's farewell still unread in it. */
export class GuestSocket extends Socket {
  /** If this turns true within a `write`, none of its bytes were delivered. */
  isBroken = false;

  override _write(bytes: unknown, encoding: BufferEncoding, done: Callback): void {
    super._write(bytes, encoding, this.#excusing(done));
  }

  override _writev(chunks: { chunk: unknown; encoding: BufferEncoding }[], done: Callback): void {
    super._writev!(chunks, this.#excusing(done));
  }

  #excusing(done: Callback): Callback {
    return (error) => {
      if (error) this.isBroken = true;
      done();
    };
  }
}

/** Undefined if nobody is there. The socket does not keep Node alive. */
export async function dial(path: string): Promise<GuestSocket | undefined> {
  if (process.platform === "win32") return undefined;
  const socket = new GuestSocket();
  try {
    await new Promise<void>((resolve, reject) => {
      byShortPath(path, (short) => socket.on("error", reject).connect(short, resolve).unref());
    });
    return socket;
  } catch (error) {
    if (ABSENCES.includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}
