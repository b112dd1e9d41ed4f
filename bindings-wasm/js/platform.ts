/** Decodes the UTF-8 between two offsets. */
export type TextReader = (start: number, end: number) => string;

/** What Node and the browser do differently. */
export interface Platform {
  /** Starts a timer, and returns the function that cancels it. */
  startTimer(ring: () => void, delayMs: number, keepsProcessAlive: boolean): () => void;
  /** Holds up the thread, where that is allowed. */
  sleep?(ms: number): void;
  monotonicMs(): number;
  textReader(buffer: ArrayBuffer): TextReader;
  warn(line: string): void;
}
