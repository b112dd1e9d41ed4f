// What only the full build exports, on every platform.

export type { Cli, CliLine, CliOptions, PrintRole, Printout } from "../cli.js";
export { openCli } from "../cli.js";
