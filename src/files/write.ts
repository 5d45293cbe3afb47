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
  readonly fresh: string;
  /** A copy of what the file held, if it existed. */
  readonly backup: string | undefined;
}

function stage(path: string, content: string | Uint8Array, scratch: string[]): Staged {
  const old = fs.statSync(path, { throwIfNoEntry: false });
  if (old && !old.isFile()) throw new Error(`${path}: this is not a regular file, so it cannot be replaced.`);
  const target = old ? fs.realpathSync(path) : path;
  const fresh = join(dirname(target), `.${basename(target).slice(0, 40)}.${randomUUID()}.tmp`);
  const backup = old && `${fresh}.old`;
  fs.mkdirSync(dirname(target), { recursive: true });
  const descriptor = fs.openSync(fresh, "wx", old?.mode);
  scratch.push(fresh);
  try {
    if (old) fs.fchmodSync(descriptor, old.mode);
    if (old && process.getuid?.() === 0) fs.fchownSync(descriptor, old.uid, old.gid);
    fs.writeFileSync(descriptor, content);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
  if (backup) {
    scratch.push(backup);
    fs.copyFileSync(target, backup);
  }
  return { path, target, fresh, backup };
}

/**
 * Writes all of the files or none. Each is written beside its place and then renamed, so that no reader sees half a
 * file. Missing folders are made; modes and symbolic links stay.
 */
export function writeAtomically(files: ReadonlyMap<string, string | Uint8Array>): void {
  const scratch: string[] = [];
  const replaced: Staged[] = [];
  try {
    const staged = [...files].map(([path, content]) => onPath(path, () => stage(path, content, scratch)));
    for (const file of staged) {
      onPath(file.path, () => fs.renameSync(file.fresh, file.target));
      replaced.push(file);
    }
  } catch (error) {
    for (const { target, backup } of replaced) {
      if (backup) fs.renameSync(backup, target);
      else fs.rmSync(target);
    }
    throw error;
  } finally {
    for (const path of scratch) fs.rmSync(path, { force: true });
  }
}
