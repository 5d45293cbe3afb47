import { fstatSync, writeFileSync } from "node:fs";
import { describeFailure } from "../files/system-error.ts";

/** Control characters but tabs and line feeds, and those that reverse the direction of text. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Messages quote names from files and clusters, which must not move the cursor or retitle the terminal. */
function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function escapeMessages(): void {
  for (const method of ["log", "error"] as const) {
    const print = console[method];
    console[method] = (...words: unknown[]) =>
      print(...words.map((word) => (typeof word === "string" ? printable(word) : word)));
  }
}

function failOnLostOutput(): void {
  const { stdout } = process;
  // A disk that fills up takes only a part of a write, and Node's own stream does not try the rest.
  if (fstatSync(stdout.fd).isFile()) {
    stdout._write = (chunk, _, done) => {
      try {
        writeFileSync(stdout.fd, chunk);
        done();
      } catch (error) {
        done(error as Error);
      }
    };
  }
  let failure: Error | undefined;
  stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may close the pipe early.
    if (error.code !== "EPIPE") failure ??= error;
  });
  // A command that is changing a cluster finishes first.
  process.on("exit", () => {
    if (failure === undefined) return;
    console.error(`crdshift: ${describeFailure("standard output", failure)} The output is incomplete.`);
    process.exitCode = 1;
  });
}

/** Sets up this process's output for every command: messages are safe to show, and a failed write is a failure. */
export function guardOutput(): void {
  escapeMessages();
  failOnLostOutput();
}
