import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseJson, stringifyJson } from "../core/json/text.ts";
import { onPath } from "./system-error.ts";
import { blockText, KUBECTL_LAYOUT } from "./yaml-text.ts";

/** One YAML document, with its last line feed, that kubectl reads back as the same value. */
export function stringifyYaml(value: unknown): string {
  // The way through JSON drops what JSON has no place for, such as undefined fields.
  return blockText(parseJson(stringifyJson(value ?? null)), 0, KUBECTL_LAYOUT);
}

interface Staged {
  readonly path: string;
  /** The file itself, where `path` is a symbolic link. */
  readonly target: string;
  readonly temporary: string;
  /** What the file held. It stays in memory, since a copy on disk would outlive a kill with the secrets that it holds. */
  readonly old: Buffer | undefined;
}

const TEMPORARY_NAME = /^(\..*)\.[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.tmp$/s;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** How the names of a file's temporary files start. It leaves room for the rest within 255 bytes. */
function temporaryPrefix(target: string): string {
  return `.${basename(target).slice(0, 70)}`;
}

function stage(path: string, content: string | Uint8Array, temporaries: string[]): Staged {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new Error(`${path}: this is not a regular file, so it cannot be replaced.`);
  const target = stats ? fs.realpathSync(path) : path;
  const temporary = join(dirname(target), `${temporaryPrefix(target)}.${randomUUID()}.tmp`);
  fs.mkdirSync(dirname(target), { recursive: true });
  const descriptor = fs.openSync(temporary, "wx", stats?.mode);
  temporaries.push(temporary);
  try {
    if (stats) fs.fchmodSync(descriptor, stats.mode);
    if (stats && process.getuid?.() === 0) fs.fchownSync(descriptor, stats.uid, stats.gid);
    fs.writeFileSync(descriptor, content);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
  return { path, target, temporary, old: stats && fs.readFileSync(target) };
}

function releaseSignals(signal?: NodeJS.Signals): void {
  for (const name of SIGNALS) process.off(name, releaseSignals);
  if (signal) process.kill(process.pid, signal);
}

/** A signal that has a listener waits for the event loop. So one that comes in synchronous work ends the process after it. */
function holdSignals(): void {
  for (const name of SIGNALS) process.off(name, releaseSignals).on(name, releaseSignals);
  // The loop looks for signals between these two turns.
  setImmediate(() => setImmediate(() => releaseSignals()));
}

/**
 * Writes all of the files or none, also when it is interrupted. Each is written beside its place and then renamed, so
 * that no reader sees half a file. Missing folders are made; modes and symbolic links stay.
 */
export function writeAtomically(files: ReadonlyMap<string, string | Uint8Array>): void {
  holdSignals();
  const temporaries: string[] = [];
  const replaced: Staged[] = [];
  try {
    const staged = [...files].map(([path, content]) => onPath(path, () => stage(path, content, temporaries)));
    for (const file of staged) {
      onPath(file.path, () => fs.renameSync(file.temporary, file.target));
      replaced.push(file);
    }
  } catch (error) {
    for (const path of temporaries) fs.rmSync(path, { force: true });
    for (const { target, old } of replaced) {
      if (old) writeAtomically(new Map([[target, old]]));
      else fs.rmSync(target);
    }
    throw error;
  }
}

/** Removes the temporary files that a killed `writeAtomically` left beside these files, and gives their paths. */
export function removeLeftovers(paths: readonly string[]): string[] {
  const targets = paths.map((path) => onPath(path, () => fs.realpathSync(path)));
  const prefixes = new Set(targets.map((target) => join(dirname(target), temporaryPrefix(target))));
  const leftovers = [...new Set(targets.map(dirname))].flatMap((folder) =>
    onPath(folder, () => fs.readdirSync(folder))
      .filter((name) => TEMPORARY_NAME.test(name) && prefixes.has(join(folder, name.replace(TEMPORARY_NAME, "$1"))))
      .map((name) => join(folder, name)),
  );
  for (const path of leftovers) onPath(path, () => fs.rmSync(path));
  return leftovers;
}
