import { fstatSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { stringifyJson } from "../core/json/text.ts";
import { describeFailure } from "../files/system-error.ts";
import { UsageError } from "./command.ts";

/** Control characters but tabs and line feeds, and those that reverse the direction of text. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Messages quote names from files and clusters, which must not move the cursor or retitle the terminal. */
function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Writes a document to standard output, exactly as it is. */
export function write(text: string): void {
  const { stdout } = process;
  try {
    // A disk that fills up takes only a part of a write, and Node's stream for a file would not notice.
    if (fstatSync(stdout.fd).isFile()) writeFileSync(stdout.fd, text);
    else stdout.write(text);
  } catch (error) {
    stdout.emit("error", error);
  }
}

/** Prints a result, on standard output. */
export function print(text: string): void {
  write(`${printable(text)}\n`);
}

export function printJson(report: object): void {
  print(stringifyJson(report, 2));
}

/** Prints a note, a warning or a failure, on standard error. */
export function say(text: string): void {
  // biome-ignore lint/suspicious/noConsole: this is the one place that prints messages
  console.error(printable(text));
}

/** Prints what ended a command, and gives its exit status. A stack is printed only when `CRDSHIFT_DEBUG` is set. */
export function reportFailure(error: unknown): number {
  const { message, stack } = error instanceof Error ? error : new Error(String(error));
  say(`crdshift: ${process.env.CRDSHIFT_DEBUG ? stack : message}`);
  return error instanceof UsageError ? 2 : 1;
}

/** Asks on the terminal. Without one, the answer is no. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.on("close", () => resolve("")));
  const answer = await Promise.race([terminal.question(question).catch(() => ""), closed]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** One word of a POSIX shell command that means exactly this text. */
export function shellQuote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Makes a failed write fail the process when it ends, so that a command that is changing a cluster finishes first. */
export function failOnLostOutput(): void {
  let failure: Error | undefined;
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may close the pipe early.
    if (error.code !== "EPIPE") failure ??= error;
  });
  process.on("exit", () => {
    if (failure === undefined) return;
    say(`crdshift: ${describeFailure("standard output", failure)} The output is incomplete.`);
    process.exitCode = 1;
  });
}
