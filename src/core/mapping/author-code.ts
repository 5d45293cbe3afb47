import { ConversionError } from "../errors.ts";
import { clone, getOwn, isObject, type Json, type JsonObject } from "../json/value.ts";

/** An exception of an author's function, on its way to where the whole object is known. */
class AuthorException {
  readonly thrown: unknown;
  readonly what: string;
  readonly path: string | undefined;

  constructor(thrown: unknown, what: string, path: string | undefined) {
    this.thrown = thrown;
    this.what = what;
    this.path = path;
  }
}

export function runAuthorCode<T>(what: string, path: string | undefined, run: () => T): T {
  try {
    return run();
  } catch (thrown) {
    throw new AuthorException(thrown, what, path);
  }
}

/** Asks an author's test about a value. Server-side apply leaves null where it has emptied one, which no test expects. */
export function passesTest(what: string, path: string, test: (value: Json) => unknown, value: Json): boolean {
  return value !== null && runAuthorCode(what, path, () => Boolean(test(clone(value))));
}

function collectValues(value: Json | undefined, found: Set<string>): void {
  if (typeof value === "object") {
    for (const child of Object.values(value ?? {})) collectValues(child, found);
  } else if (typeof value === "string" || typeof value === "number" || typeof value === "bigint") {
    found.add(String(value)).add(JSON.stringify(String(value)).slice(1, -1));
  }
}

const MASK = "***";
/** Shorter words are masked only if they are a whole value. */
const TELLING_LENGTH = 4;
const MAX_MESSAGE = 400;

/** The author's message, less each of the object's values and each word of one, since parsers quote pieces of their input. */
function redact(message: string, object: JsonObject): string {
  const { apiVersion: _apiVersion, kind: _kind, metadata, ...content } = object;
  const values = new Set<string>();
  collectValues([content, getOwn(metadata, "labels") ?? null, getOwn(metadata, "annotations") ?? null], values);
  const telling = [...values].filter((value) => value.length >= TELLING_LENGTH).sort((a, b) => b.length - a.length);
  const all = telling.join("\n").toLowerCase();
  let text = message.slice(0, 10 * MAX_MESSAGE);
  for (const value of telling) text = text.replaceAll(value, MASK);
  const tells = (word: string): boolean =>
    values.has(word) || (word.length >= TELLING_LENGTH && all.includes(word.toLowerCase()));
  return text.replace(/[\p{L}\p{N}]+/gu, (word) => (tells(word) ? MASK : word)).slice(0, MAX_MESSAGE);
}

/** Reports an author's exception without the values of the object. It has no `cause`, which would carry them. */
function authorFailure({ thrown, what, path }: AuthorException, object: JsonObject): ConversionError {
  const { message, stack } = (isObject(thrown) ? thrown : { message: thrown }) as {
    message?: unknown;
    stack?: unknown;
  };
  const said = typeof message === "string" ? message : "";
  const error = new ConversionError(`${what} threw${said && `: ${redact(said, object)}`}`, { path });
  const frames =
    typeof stack === "string" && stack.includes(said) ? stack.slice(stack.indexOf(said) + said.length) : "";
  error.stack = [`${error.name}: ${error.message}`, ...(frames.match(/^ {4}at .*/gm) ?? [])].join("\n");
  return error;
}

/** Runs work on one object, and reports an exception of any `runAuthorCode` inside it as a `ConversionError`. */
export function reportingAuthorCode<T>(object: JsonObject, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof AuthorException ? authorFailure(error, object) : error;
  }
}
