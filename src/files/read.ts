import { closeSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Json } from "../core/json/value.ts";
import { type DecodedText, decodeText } from "./encoding.ts";
import { parsing } from "./faults.ts";
import { jsonDocuments } from "./json-documents.ts";
import { lineFinder } from "./lines.ts";
import { onPath } from "./system-error.ts";
import { yamlDocuments } from "./yaml-documents.ts";

const STDIN = "-";
export const MAX_FILE_BYTES: number = 16 * 1024 * 1024;

export interface ParsedDocument {
  readonly value: Json;
  /** Where its content starts, counted from 1. */
  readonly line: number;
}

/** What messages call the input at this path. */
export function displayName(path: string): string {
  return path === STDIN ? "<stdin>" : path;
}

function readChunk(descriptor: number, chunk: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, chunk);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EOF") return 0;
      if (code !== "EAGAIN") throw error;
      // A pipe that another process made non-blocking has nothing yet.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

/** Counts while it reads, since a pipe does not tell its size. */
function readBytes(path: string): Buffer {
  const descriptor = path === STDIN ? 0 : openSync(path, "r");
  try {
    const chunks: Buffer[] = [];
    const chunk = Buffer.allocUnsafe(64 * 1024);
    for (let size = 0; size <= MAX_FILE_BYTES; ) {
      const count = readChunk(descriptor, chunk);
      if (count === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(chunk.subarray(0, count)));
      size += count;
    }
    const limit = `${MAX_FILE_BYTES / 1024 / 1024} MiB`;
    throw new Error(`${displayName(path)}: too large: the size limit of a file is ${limit}. Split it in several.`);
  } finally {
    if (path !== STDIN) closeSync(descriptor);
  }
}

/** Like `readText`, and also gives the way to save new text in the file's own form. */
export function readEncodedText(path: string): DecodedText {
  const name = displayName(path);
  return decodeText(
    onPath(name, () => readBytes(path)),
    name,
  );
}

/** Reads UTF-8 or UTF-16 from a file, or from standard input for `-`, with plain line feeds and no byte-order mark. */
export function readText(path: string): string {
  return readEncodedText(path).text;
}

/** Parses JSON, or YAML as kubectl reads it. Empty documents are skipped, and `name` starts each error's message. */
export function parseDocuments(source: string, name: string): ParsedDocument[] {
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const lineOf = lineFinder(text);
  return parsing(
    text,
    name,
    () =>
      jsonDocuments(text)?.map(({ value, start }) => ({ value, line: lineOf(start) })) ??
      Array.from(yamlDocuments(text), ({ value, root }) => ({ value, line: lineOf(root.range[0]) })),
  );
}

export function readDocuments(path: string): ParsedDocument[] {
  return parseDocuments(readText(path), displayName(path));
}

/**
 * Replaces each folder by the YAML and JSON files in and below it, sorted, without hidden ones and `node_modules`.
 * A file that is reached twice is listed once.
 */
export function listFiles(paths: readonly string[]): string[] {
  const seen = new Set<string>();
  const isNew = (path: string): boolean => seen.size < seen.add(path).size;

  function expand(path: string, named: boolean): string[] {
    if (path === STDIN) return isNew(path) ? [path] : [];
    const wanted = named || /\.(?:ya?ml|json)$/i.test(path);
    const stats = onPath(path, () => statSync(path, { throwIfNoEntry: wanted }));
    if (!stats?.isDirectory()) {
      if (!stats?.isFile()) return named ? [path] : [];
      return wanted && isNew(realpathSync(path)) ? [path] : [];
    }
    if (!isNew(realpathSync(path))) return [];
    return onPath(path, () => readdirSync(path))
      .filter((name) => !name.startsWith(".") && name !== "node_modules")
      .sort()
      .flatMap((name) => expand(join(path, name), false));
  }

  return paths.flatMap((path) => expand(path, true));
}
