import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { portablePath } from "../../function/locate.ts";
import { ownManifest } from "./own-package.ts";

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
