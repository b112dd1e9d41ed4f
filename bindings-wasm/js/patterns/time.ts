// Timers, on a clock that does not jump.

/** Timers that are set for longer ring at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function now(): number {
  return performance.now();
}

function schedule(ring: () => void, delayMs: number): ReturnType<typeof setTimeout> {
  return setTimeout(ring, Math.ceil(Math.max(Math.min(delayMs, LONGEST_TIMER_MS), 0)));
}

/**
 * Returns the function that cancels it. It does not keep Node alive, and it rings early if the
 * delay is of weeks.
 */
export function startBackgroundTimer(ring: () => void, delayMs: number): () => void {
  const timer = schedule(ring, delayMs);
  (timer as { unref?(): void }).unref?.();
  return () => clearTimeout(timer);
}

/** Resolves to whether `event` came in time. Rejects if it does, or if `signal` is aborted. */
export async function within(
  timeoutMs: number,
  event: Promise<unknown> | undefined,
  signal?: AbortSignal,
): Promise<boolean> {
  signal?.throwIfAborted();
  let timer: ReturnType<typeof schedule> | undefined;
  let abort!: () => void;
  try {
    return await new Promise<boolean>((resolve, reject) => {
      timer = schedule(() => resolve(false), timeoutMs);
      abort = () => reject(signal?.reason);
      signal?.addEventListener("abort", abort);
      event?.then(() => resolve(true), reject);
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

/** Lets timers and I/O run. Unlike a timer, it is not slowed in a hidden tab. */
export function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.addEventListener("message", () => {
      port1.close();
      resolve();
    });
    port1.start();
    port2.postMessage(undefined);
  });
}
