import { say } from "./output.ts";

/** How far a long command has come. It goes to standard error, so that results can be piped. */
export interface Progress {
  /** Says where the command is now, such as `checking Widget (3 of 200)`. Call it as often as you like. */
  update(text: string): void;
  /** Takes the live line away. Call it before printing anything else, and at the end. */
  clear(): void;
}

const PLAIN_LINE_INTERVAL_MS = 2000;
const ERASE_LINE = "\r\x1b[K";

function liveLine(terminal: NodeJS.WriteStream): Progress {
  let shown = "";
  const show = (text: string): void => {
    // A line that wraps could not be erased.
    if (text !== shown) terminal.write(ERASE_LINE + text.slice(0, (terminal.columns || 80) - 1));
    shown = text;
  };
  return { update: show, clear: () => show("") };
}

function plainLines(): Progress {
  let printedAt = Date.now();
  return {
    update(text) {
      if (Date.now() - printedAt < PLAIN_LINE_INTERVAL_MS) return;
      printedAt = Date.now();
      say(text);
    },
    clear() {},
  };
}

/** One live line on a terminal. In a log, a plain line every two seconds, so that a quick command prints none. */
export function startProgress(stream: NodeJS.WriteStream = process.stderr): Progress {
  return stream.isTTY && process.env.TERM !== "dumb" && !process.env.CI ? liveLine(stream) : plainLines();
}
