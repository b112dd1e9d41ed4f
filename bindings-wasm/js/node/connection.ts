// A client of the engine as a stream of RESP, for a socket or for a library in this process.

import { Duplex } from "node:stream";

import type { Host } from "../../generated/ruddle_wasm.js";
import { AWAITS_STORAGE, BLOCKED, CLOSING, type Engine } from "../engine.js";
import type { Decode } from "../reply.js";
import type { Word } from "../request.js";
import { setImmediate } from "./timers.js";

type Callback = (error?: Error | null) => void;

/** Up to this many bytes, a loop copies faster than a view can be made. */
const FEW_BYTES = 64;

/** A small one comes from Node's pool, which is much quicker than memory of its own. */
const asBuffer: Decode<Buffer> = ({ bytes }, start, end) => {
  const buffer = Buffer.allocUnsafe(end - start);
  if (buffer.length > FEW_BYTES) buffer.set(bytes.subarray(start, end));
  else for (let at = start; at < end; at++) buffer[at - start] = bytes[at]!;
  return buffer;
};

export class Connection extends Duplex {
  readonly #engine: Engine;
  readonly #keepsAlive: boolean;
  /** Undefined once it has been disconnected, since its number is then another's. */
  #client: number | undefined;
  /** Output stays in the engine, whose limits then apply to it, until the reader wants it. */
  #isWanted = false;
  /** The engine may have output for it, or be closing it. */
  #hasNews = true;
  #isDeliveryDue = false;
  #isBlocked = false;
  /** A reply that has ended a wait is still in the engine, which takes it back at a disconnection. */
  #isServed = false;
  /** The client may have hung up just before that, which Node finds only at its next poll. */
  #mustPoll = false;

  /** Unless it `keepsAlive`, Node may exit while the client waits. */
  constructor(engine: Engine, connect: (host: Host) => number, keepsAlive = true) {
    super({ decodeStrings: false });
    this.#engine = engine;
    this.#keepsAlive = keepsAlive;
    engine.drive((host) => {
      this.#client = connect(host);
      engine.attach(this.#client, {
        onOutput: () => {
          if (this.#isBlocked) this.#isServed = this.#mustPoll = true;
          this.#isBlocked = (host.state(this.#client!) & BLOCKED) !== 0;
          this.#hasNews = true;
          this.#deliverSoon();
        },
        onEnd: () => this.destroy(),
      });
    });
  }

  /** Within an engine that is about to go, takes the last output, and leaves the stream open. */
  takeRest(host: Host): Buffer {
    const client = this.#client;
    if (client === undefined) return Buffer.alloc(0);
    this.#engine.detach(client);
    this.#client = undefined;
    return this.#engine.take(host, client, asBuffer);
  }

  override _read(): void {
    this.#isWanted = true;
    if (this.#hasNews) this.#deliverSoon();
  }

  override _write(chunk: Word, encoding: BufferEncoding, done: Callback): void {
    try {
      const data = typeof chunk === "string" && encoding !== "utf8" ? Buffer.from(chunk, encoding) : chunk;
      this.#drive((host, client) => host.input(client, this.#engine.stage(host, data)));
    } catch (error) {
      return done(error as Error);
    }
    done();
  }

  override _final(done: Callback): void {
    // One that stops sending gives up its wait, and so also a reply that has only just ended it.
    if (this.#isServed) this.destroy();
    this.#drive((host, client) => host.endInput(client));
    done();
  }

  override _destroy(error: Error | null, done: Callback): void {
    this.#drive((host, client) => this.#disconnect(host, client));
    done(error);
  }

  /** As over a socket, a reply takes a turn of the event loop, so a busy client starves nothing. */
  protected later(work: () => void): void {
    setImmediate(work);
  }

  #deliverSoon(): void {
    if (this.#isDeliveryDue) return;
    this.#isDeliveryDue = true;
    if (this.#mustPoll) setImmediate(this.#deliverUnlessPolling);
    else this.later(this.#deliverUnlessPolling);
  }

  readonly #deliverUnlessPolling = (): void => {
    this.#isDeliveryDue = false;
    if (!this.#mustPoll) return this.#deliver();
    this.#mustPoll = false;
    this.#deliverSoon();
  };

  #deliver(): void {
    let output: Uint8Array | undefined;
    let hasEnded = false;
    this.#drive((host, client) => {
      if (this.#isWanted && host.outputLength(client) > 0) {
        output = this.#engine.take(host, client, asBuffer);
        this.#isServed = false;
      }
      this.#hasNews = host.outputLength(client) > 0;
      hasEnded = !this.#hasNews && (host.state(client) & CLOSING) !== 0;
      if (hasEnded) this.#disconnect(host, client);
    });
    if (output) {
      this.#isWanted = false;
      if (this.push(output)) this.#isWanted = true;
    }
    if (hasEnded) this.push(null);
  }

  #drive(work: (host: Host, client: number) => void): void {
    const client = this.#client;
    if (client === undefined) return;
    const { waiting } = this.#engine;
    this.#engine.driveIfAlive((host) => {
      work(host, client);
      if (this.#keepsAlive && host.state(client) & (BLOCKED | AWAITS_STORAGE)) waiting.add(client);
      else waiting.delete(client);
    }, true);
  }

  #disconnect(host: Host, client: number): void {
    this.#engine.disconnect(host, client);
    this.#client = undefined;
  }
}
