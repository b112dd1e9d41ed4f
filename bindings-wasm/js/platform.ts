/** What Node and the browser do differently. */
export interface Platform {
  /** Reads the file that holds the engine. */
  load(url: URL): Promise<Response | Uint8Array>;
  /** Starts a timer, and returns the function that cancels it. */
  startTimer(ring: () => void, delayMs: number, keepsProcessAlive: boolean): () => void;
}
