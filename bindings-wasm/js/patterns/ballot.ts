// How one attempt at a lock puts its requests to one server, or to a majority of many.

import source from "#lua/lock.lua";

import { LockError } from "./errors.js";
import { Script, type Server, keyOf, randomId } from "./server.js";
import { now, within } from "./time.js";

const SCRIPT = new Script(source);

/** How long a minority is waited for, once the majority has decided. */
const GRACE_MS = 50;
/** A server with so many requests unanswered gets no new ones, which would only pile up. */
const MOST_OVERDUE = 8;
const LONGEST_BACKOFF_MS = 200;

export interface Terms {
  readonly servers: readonly Server[];
  readonly name: string;
  readonly leaseMs: number;
  /** For how long after asking for a lease the holder may rely on it. */
  readonly validityMs: number;
  readonly renews: boolean;
  readonly serverTimeoutMs: number;
}

/** Whether the lock was still held, or undefined if that could not be learned. */
export type Verdict = boolean | undefined;

export abstract class Ballot {
  token = 0;
  protected readonly terms: Terms;
  protected readonly id = randomId();
  protected readonly keys: readonly [holder: string, fence: string, waiters: string];

  constructor(terms: Terms) {
    const holder = keyOf("lock", terms.name);
    this.terms = terms;
    this.keys = [holder, `${holder}:fence`, `${holder}:wake`];
  }

  abstract take(validUntil: number): Promise<boolean>;
  abstract renew(): Promise<Verdict>;
  abstract drop(): Promise<Verdict>;
  abstract waitToRetry(ms: number, failures: number, signal?: AbortSignal): Promise<unknown>;
}

export class SingleBallot extends Ballot {
  readonly #server = this.terms.servers[0]!;
  #othersLeaseMs = 0;

  override async take(): Promise<boolean> {
    const [token, othersLeaseMs] = (await this.#run("acquire", this.terms.leaseMs)) as unknown[];
    this.token = Number(token);
    this.#othersLeaseMs = Number(othersLeaseMs);
    return this.token > 0;
  }

  override async renew(): Promise<boolean> {
    return Number(await this.#run("renew", this.terms.leaseMs)) === 1;
  }

  override async drop(): Promise<boolean> {
    return Number(await this.#run("release")) === 1;
  }

  override waitToRetry(ms: number, _failures: number, signal?: AbortSignal): Promise<void> {
    return this.#server.wait(this.keys[2], Math.min(ms, this.#othersLeaseMs), signal);
  }

  #run(step: string, ...args: number[]): Promise<unknown> {
    return this.#server.run(SCRIPT, this.keys, step, this.id, ...args);
  }
}

interface Vote {
  readonly yeses: number[];
  readonly errors: unknown[];
  noes: number;
}

const overdue = new WeakMap<Server, number>();

function addOverdue(server: Server, change: number): void {
  overdue.set(server, (overdue.get(server) ?? 0) + change);
}

export class MajorityBallot extends Ballot {
  /**
   * The last request to each server. The next waits for it, so that a release cannot overtake the
   * acquisition that it is to undo.
   */
  readonly #last = new Map<Server, Promise<void>>();

  override async take(validUntil: number): Promise<boolean> {
    const { name, servers, leaseMs } = this.terms;
    const vote = await this.#ask("acquire", leaseMs);
    if (this.#verdict(vote)) {
      // Once a majority knows this token, every later majority gives a greater one.
      this.token = Math.max(...vote.yeses);
      if ((await this.renew()) && now() < validUntil) return true;
    }
    await this.drop();
    if (vote.errors.length < servers.length) return false;
    throw new LockError(`every server of the lock '${name}' failed`, { cause: vote.errors[0] });
  }

  override async renew(): Promise<Verdict> {
    return this.#verdict(await this.#ask("spread", this.terms.leaseMs, this.token));
  }

  override async drop(): Promise<Verdict> {
    return this.#verdict(await this.#ask("release"));
  }

  override waitToRetry(ms: number, failures: number, signal?: AbortSignal): Promise<boolean> {
    // At random, so that those who split the vote do not meet again.
    const backoffMs = Math.random() * Math.min(10 * failures, LONGEST_BACKOFF_MS);
    return within(Math.min(ms, backoffMs), undefined, signal);
  }

  #verdict({ yeses, noes }: Vote): Verdict {
    const size = this.terms.servers.length;
    if (yeses.length > size / 2) return true;
    return noes >= size / 2 ? false : undefined;
  }

  async #ask(step: string, ...args: number[]): Promise<Vote> {
    const vote: Vote = { yeses: [], errors: [], noes: 0 };
    const unanswered = new Map<Server, Promise<void>>();
    /** The requests to the servers that had none overdue. */
    const prompt = new Map<Server, Promise<void>>();
    let decide!: () => void;
    const decided = new Promise<void>((resolve) => (decide = resolve));

    const send = async (server: Server, index: number): Promise<void> => {
      await this.#last.get(server);
      try {
        // The index keeps a server that is listed twice from voting twice.
        const reply = await server.run(SCRIPT, this.keys, step, `${this.id}:${index}`, ...args);
        const answer = Number(Array.isArray(reply) ? reply[0] : reply);
        if (answer > 0) vote.yeses.push(answer);
        else vote.noes++;
      } catch (error) {
        vote.errors.push(error);
      }
      unanswered.delete(server);
      prompt.delete(server);
      // Rivals who each sat on their share, waiting for a server that is down, would starve.
      const yields = prompt.size === 0 && vote.noes > 0 && step !== "spread";
      if (yields || this.#verdict(vote) !== undefined || unanswered.size === 0) decide();
    };

    for (const [index, server] of this.terms.servers.entries()) {
      const backlog = overdue.get(server) ?? 0;
      if (step === "release" ? !this.#last.has(server) : backlog >= MOST_OVERDUE) continue;
      const request = send(server, index);
      this.#last.set(server, request);
      unanswered.set(server, request);
      if (backlog === 0) prompt.set(server, request);
    }
    if (unanswered.size > 0) await within(this.terms.serverTimeoutMs, decided);
    await within(GRACE_MS, Promise.all(prompt.values()));
    for (const [server, request] of unanswered) {
      addOverdue(server, 1);
      void request.then(() => addOverdue(server, -1));
    }
    return vote;
  }
}
