import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { create } from "tar";
import { portablePath } from "../../function/locate.ts";
import { PACKAGE_ROOT } from "../../function/package.ts";

// A new project's package.json, and the copy of crdshift that it depends on.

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

export interface PackageJson {
  readonly [field: string]: unknown;
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly devDependencies?: Readonly<Record<string, string>>;
}

const TOOLS = ["@types/node", "typescript", "vitest"];
const CDK = ["aws-cdk", "aws-cdk-lib", "constructs", "tsx"];

/** How package.json spells what `--package` names. A path is given from the working folder, but read from the project. */
export function dependencySpec(given: string, project: string): string {
  const path = given.replace(/^file:(?!\/\/)/, "");
  if (existsSync(path) && (statSync(path).isFile() || existsSync(resolve(path, "package.json")))) {
    return `file:${portablePath(resolve(project), resolve(path))}`;
  }
  if (/^[./]/.test(path) || /^[^:]*\.(?:tgz|tar\.gz)$/.test(path)) {
    throw new Error(`--package: there is no package at ${path}. Name a tarball, a git URL or a version.`);
  }
  return given;
}

/** Whether this is what `npm install crdshift` leaves in a new folder: crdshift, and no scripts of the author's. */
export function isStub({ dependencies, devDependencies, scripts }: PackageJson): boolean {
  const own = Object.values(scripts ?? {}).filter((script) => !String(script).includes("no test specified"));
  return "crdshift" in { ...dependencies, ...devDependencies } && own.length === 0;
}

export interface PackageOptions {
  readonly name: string;
  /** What `crdshift` depends on; nothing keeps what `stub` says. */
  readonly spec: string | undefined;
  readonly cdk: boolean;
  readonly stub?: PackageJson;
}

/** The project's package.json, with the versions of the tools that this release is tested with. */
export function packageJson({ name, spec, cdk, stub = {} }: PackageOptions): string {
  const own = ownManifest();
  const tools = [...TOOLS, ...(cdk ? CDK : [])].sort().filter((tool) => !stub.dependencies?.[tool]);
  const { crdshift: forDevelopment, ...devDependencies } = stub.devDependencies ?? {};
  const manifest = {
    name:
      name
        .toLowerCase()
        .replace(/[^a-z0-9._-]+/g, "-")
        .replace(/^[._-]+|-+$/g, "") || "conversions",
    private: true,
    ...stub,
    type: "module",
    engines: own.engines,
    scripts: { start: "crdshift serve functions/widgets", test: "vitest run", typecheck: "tsc" },
    dependencies: { ...stub.dependencies, crdshift: spec ?? stub.dependencies?.crdshift ?? forDevelopment },
    devDependencies: {
      ...Object.fromEntries(tools.map((tool) => [tool, own.devDependencies[tool]])),
      ...devDependencies,
    },
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}
