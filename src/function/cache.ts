import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { listFolder } from "../hooks/listing.ts";
import { ownModule } from "./package.ts";

const CHECKSUM_BYTES = 32;

/** Beyond either limit, the entries that were written first are deleted. */
export interface CacheLimits {
  readonly entries: number;
  readonly bytes: number;
}

function checksum(key: string, content: Uint8Array): Buffer {
  return createHash("sha256").update(key).update(content).digest();
}

/**
 * A folder of the user's cache, with a file for each key. A key must be a hash of all that its content depends on.
 * The cache only saves time, so nothing here throws: an entry that cannot be read or written is a miss.
 */
export class Cache {
  readonly #name: string;
  readonly #limits: CacheLimits;

  constructor(name: string, limits: CacheLimits = { entries: 1000, bytes: 128 * 1024 * 1024 }) {
    this.#name = name;
    this.#limits = limits;
  }

  get #folder(): string {
    return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "crdshift", this.#name);
  }

  read(key: string): Buffer | undefined {
    try {
      const entry = readFileSync(join(this.#folder, key));
      const content = entry.subarray(CHECKSUM_BYTES);
      return checksum(key, content).equals(entry.subarray(0, CHECKSUM_BYTES)) ? content : undefined;
    } catch {
      return undefined;
    }
  }

  write(key: string, content: Uint8Array): void {
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      // Another command may be reading this entry, so it appears whole, by a rename.
      const temporary = join(this.#folder, `${randomUUID()}.tmp`);
      try {
        writeFileSync(temporary, Buffer.concat([checksum(key, content), content]), { mode: 0o600 });
        renameSync(temporary, join(this.#folder, key));
      } finally {
        rmSync(temporary, { force: true });
      }
      this.#evict();
    } catch {
      // With a read-only home or a full disk, the next command does the work again.
    }
  }

  #evict(): void {
    const newestFirst = readdirSync(this.#folder)
      .map((name) => join(this.#folder, name))
      .map((file) => ({ file, stats: statSync(file) }))
      .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
    let bytes = 0;
    for (const [index, { file, stats }] of newestFirst.entries()) {
      bytes += stats.size;
      if (index >= this.#limits.entries || bytes > this.#limits.bytes) rmSync(file, { force: true });
    }
  }
}

/**
 * A hash of our own code in these folders of `src`, for a key. The version number would not do, since two builds from
 * Git can share one.
 */
export function ownCodeHash(folders: readonly string[]): string {
  const hash = createHash("sha256");
  // Nothing runs a declaration or a source map.
  const skip = (path: string): boolean => /\.(?:d\.ts|map)$/.test(path);
  for (const name of folders) {
    const folder = join(dirname(ownModule("src/index")), name);
    for (const { path } of listFolder(folder, skip))
      hash.update(`\0${path}\0`).update(readFileSync(join(folder, path)));
  }
  return hash.digest("hex");
}
