import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { create } from "tar";
import { PACKAGE_ROOT } from "../../function/package.ts";

interface OwnManifest {
  readonly version: string;
  readonly files: readonly string[];
  readonly engines: Readonly<Record<string, string>>;
  readonly devDependencies: Readonly<Record<string, string>>;
}

export function ownManifest(): OwnManifest {
  return JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));
}

/** The files at or below a path of the running package, sorted, spelled from its root. */
export function ownFiles(path: string): string[] {
  const stats = statSync(join(PACKAGE_ROOT, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  const names = readdirSync(join(PACKAGE_ROOT, path)).filter((name) => name !== "node_modules");
  return names.sort().flatMap((name) => ownFiles(`${path}/${name}`));
}

/**
 * The running copy as a tarball that npm installs. A link to its folder would not do: npx clears that folder, a
 * colleague lacks it, and the CDK would be looked for beside it. Nor would `npm pack`, which runs the build again.
 */
export function packOwnCopy(): Buffer {
  const paths = ["package.json", "README.md", ...ownManifest().files].flatMap(ownFiles);
  const options = { cwd: PACKAGE_ROOT, prefix: "package", gzip: true, portable: true, noMtime: true };
  // pnpm installs equal files as hard links, and npm skips an archive's links.
  const filter = (_: string, stats: object): boolean => Reflect.set(stats, "nlink", 1);
  return create({ ...options, filter, follow: true, sync: true }, paths).read() as Buffer;
}
