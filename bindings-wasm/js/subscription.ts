import { DISPOSE } from "./disposal.js";
import { soon } from "./soon.js";

export interface Subscription {
  /** Ends it. Its listener is not called again. */
  unsubscribe(): void;
  /** The same, for `using`. */
  [Symbol.dispose](): void;
  /**
   * Resolves after its last message. Unless `unsubscribe` has ended it, that is to the reason: a
   * `ClosedError` for CLIENT KILL, an output limit or the closing of the database.
   */
  readonly ended: Promise<Error | undefined>;
}

type Stop = () => void;

/** `begin` calls a transport's `subscribe`, and has each message heard through `deliver`. */
export function subscription(
  begin: (deliver: (hear: () => void) => void, onLost: (reason: Error) => void) => Stop | Promise<Stop>,
): Subscription | Promise<Subscription> {
  let isActive = true;
  let finish!: (reason?: Error) => void;
  const ended = new Promise<Error | undefined>((resolve) => (finish = resolve));
  // A task each, so that a listener that throws loses no other message.
  const stop = begin(
    (hear) => soon(() => isActive && hear()),
    (reason) => soon(() => finish(reason)),
  );
  const wrap = (end: Stop): Subscription => {
    const unsubscribe = (): void => {
      isActive = false;
      finish();
      end();
    };
    return { unsubscribe, [DISPOSE]: unsubscribe, ended } as unknown as Subscription;
  };
  return stop instanceof Promise ? stop.then(wrap) : wrap(stop);
}
