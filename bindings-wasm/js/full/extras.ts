// What only the full build exports, on every platform.

export {};
