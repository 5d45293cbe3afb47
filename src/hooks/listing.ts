import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";

export interface ListedFile {
  /** Relative to the folder, with forward slashes. */
  readonly path: string;
  readonly size: number;
  readonly executable: boolean;
}

/** The files below a folder, sorted, through symbolic links. `skip` gets each relative path; a folder's ends in a slash. */
export function listFolder(dir: string, skip: (path: string) => boolean): ListedFile[] {
  function walk(prefix: string, above: readonly string[]): ListedFile[] {
    const real = realpathSync(join(dir, prefix));
    if (above.includes(real)) return [];
    return readdirSync(real).flatMap((name) => {
      const stats = statSync(join(real, name), { throwIfNoEntry: false });
      const path = prefix + name + (stats?.isDirectory() ? "/" : "");
      if (!stats || skip(path)) return [];
      if (stats.isDirectory()) return walk(path, [...above, real]);
      return stats.isFile() ? [{ path, size: stats.size, executable: (stats.mode & 0o111) !== 0 }] : [];
    });
  }
  return walk("", []).sort((a, b) => (a.path < b.path ? -1 : 1));
}
