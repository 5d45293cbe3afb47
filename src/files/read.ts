import { closeSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import type { Json } from "../core/json/value.ts";
import { lineFinder, parsing } from "./faults.ts";
import { jsonDocuments } from "./json-documents.ts";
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

function decode(bytes: Buffer, encoding: string, name: string): string {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const line = new TextDecoder(encoding).decode(bytes).split("\uFFFD", 1).join("").split("\n").length;
    throw new Error(`${name}:${line}: this line is not valid ${encoding.toUpperCase()}. Save the file as UTF-8.`);
  }
}

/** With line feeds only, and without byte-order marks, which files that `cat` has joined have in later lines too. */
function withPlainLines(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/(^|\n)\uFEFF+/g, "$1");
}

/** Like `readText`. `encode` gives new text the file's own encoding, byte-order mark and line ends. */
export function readEncodedText(path: string): { text: string; encode(text: string): Buffer } {
  const name = displayName(path);
  const bytes = onPath(name, () => readBytes(path));
  const marked = getBOMEncoding(bytes);
  const saved = decode(bytes, marked ?? "utf-8", name);
  const lineEnd = /\r\n?|\n/.exec(saved)?.[0] ?? "\n";
  return {
    text: withPlainLines(saved),
    encode(text) {
      const whole = (marked ? "\uFEFF" : "") + text.replaceAll("\n", lineEnd);
      const encoded = Buffer.from(whole, marked?.startsWith("utf-16") ? "utf16le" : "utf8");
      return marked === "utf-16be" ? encoded.swap16() : encoded;
    },
  };
}

/** Reads UTF-8 or UTF-16 from a file, or from standard input for `-`, with plain line feeds and no byte-order mark. */
export function readText(path: string): string {
  return readEncodedText(path).text;
}

/** Parses JSON, or YAML as kubectl reads it. Empty documents are skipped, and `name` starts each error's message. */
export function parseDocuments(source: string, name: string): ParsedDocument[] {
  const text = withPlainLines(source);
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
