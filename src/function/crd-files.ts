import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { constraintsDiffer } from "../core/crd/constraints.ts";
import { type Crd, compactCrd, readManifest, type WholeCrd, withClaims } from "../core/crd/crd.ts";
import { type CrdManifest, crdName } from "../core/crd/manifest.ts";
import { defining } from "../core/errors.ts";
import { equal, getOwn } from "../core/json/value.ts";
import { type CrdFile, type CrdSource, crdSources } from "../files/crds.ts";
import { shown } from "./locate.ts";
import { cachedManifest } from "./manifest-cache.ts";
import { parsedAhead } from "./parse-ahead.ts";

function compact({ manifest, file }: CrdFile): WholeCrd {
  return defining(file, () => compactCrd(manifest));
}

function defines({ manifest }: CrdFile, name: string): boolean {
  const claim = getOwn(getOwn(manifest.spec, "claimNames"), "plural");
  return name === crdName(manifest) || name === `${claim}.${getOwn(manifest.spec, "group")}`;
}

function pluralOf(name: string): string {
  return name.split(".")[0] as string;
}

function sameSchemas(a: WholeCrd | undefined, b: Crd | undefined): boolean {
  if (a && b && constraintsDiffer(b, a.manifest)) return false;
  return a?.digest === b?.digest && a?.schemas === b?.schemas && a?.crossplane === b?.crossplane;
}

/** The full CRDs of one function. Each is parsed once, and only when it is asked for. */
export class CrdFiles {
  readonly #folder: string;
  readonly #paths: readonly string[];
  readonly #given: boolean;
  #sources: readonly CrdSource[] | undefined;

  constructor(folder: string, paths: readonly string[] = []) {
    this.#folder = folder;
    this.#given = paths.length > 0;
    this.#paths = this.#given ? paths : [shown(join(folder, "crds"))];
  }

  #read(): readonly CrdSource[] {
    this.#sources ??= this.#given || this.#paths.every(existsSync) ? crdSources(this.#paths) : [];
    return this.#sources;
  }

  #sourcesOf(name: string): CrdSource[] {
    return this.#read().filter((source) => source.mayDefine(pluralOf(name)));
  }

  #find(name: string): CrdFile | undefined {
    const candidates = this.#sourcesOf(name).flatMap((source) => source.crds());
    const [first, ...others] = candidates.filter((crd) => defines(crd, name));
    const rival = others.find((other) => !equal(other.manifest, first?.manifest));
    if (rival)
      throw new Error(`${name} is defined twice, differently: in ${first?.file} and in ${rival.file}. Keep one.`);
    return first;
  }

  /** Makes `manifestOf` quick for these CRDs, if they are many. */
  async parseAhead(crds: readonly Crd[], onProgress?: (text: string) => void): Promise<void> {
    const plurals = crds.flatMap(({ name, manifest }) => (manifest ? [] : pluralOf(name)));
    if (plurals.length < 2) return;
    this.#sources = await parsedAhead(this.#read(), onProgress, (source) => plurals.some(source.mayDefine));
  }

  /** Where they are looked for, for messages. */
  get place(): string {
    return this.#paths.join(", ");
  }

  /** The CRD of this name, if there is one. */
  named(name: string): Crd | undefined {
    const found = this.#find(name);
    return found && compact(found);
  }

  names(): string[] {
    return [
      ...new Set(
        this.#read()
          .flatMap((source) => source.crds())
          .map(({ manifest }) => crdName(manifest)),
      ),
    ];
  }

  /** The manifest that a conversion's CRD carries, or else the one that its module was generated from. */
  manifestOf(crd: Crd, inputs: readonly string[]): CrdManifest {
    if (crd.manifest) return readManifest(crd.manifest);
    return cachedManifest(crd, this.#sourcesOf(crd.name), () => this.#matchingManifest(crd, inputs));
  }

  /** Parses the CRD of a generated module, and throws unless the module is current. */
  #matchingManifest(crd: Crd, inputs: readonly string[]): CrdManifest {
    const found = this.#find(crd.name);
    if (!found)
      throw new Error(`The CRD ${crd.name} is not in ${this.place}. Put it there, or name its file with --crds.`);
    const current = withClaims([compact(found)]).find(({ name }) => name === crd.name);
    if (current && sameSchemas(current, crd) && sameSchemas(current.claim, crd.claim)) return current.manifest;
    throw this.#stale(found, generatedModules(inputs).find(({ name }) => name === crdName(found.manifest))?.file);
  }

  /** A stale module among the compiled files. It explains why a rule names a field that the function does not know. */
  findStale(inputs: readonly string[]): Error | undefined {
    try {
      for (const { file, name, digest } of generatedModules(inputs)) {
        const found = this.#find(name);
        if (found && compact(found).digest !== digest) return this.#stale(found, file);
      }
    } catch {
      // Unreadable CRDs explain nothing, and must not hide the error that is being explained.
    }
    return undefined;
  }

  #stale(found: CrdFile, module: string | undefined): Error {
    const what = module ? shown(module) : `The generated module of ${crdName(found.manifest)}`;
    const [from, to] = [resolve(found.file), module ? dirname(module) : this.#folder].map(shown);
    return new Error(`${what} is stale: the schemas in ${from} differ. Run "crdshift generate ${from} --out ${to}".`);
  }
}

/** A module that an earlier release generated still converts, but admission can check less. */
export function olderModuleWarnings(crds: readonly Crd[], folder: string): string[] {
  const older = crds.filter((crd) => !crd.manifest && !crd.constraints && crd.crossplane !== "Claim");
  if (older.length === 0) return [];
  const more = older.length > 1 ? ` and ${older.length - 1} more` : "";
  return [
    `The generated module of ${older[0]?.name}${more} has no validation in it, so a new object can bring hidden values ` +
      `that their version would refuse. Run "crdshift generate ${shown(join(folder, "crds"))} --out ${shown(folder)}".`,
  ];
}

function generatedModules(inputs: readonly string[]): { file: string; name: string; digest: string }[] {
  return inputs
    .filter((file) => file.endsWith(".gen.ts"))
    .flatMap((file) => {
      const [, name, digest] = /\bname: "(.*)",[^{}]*\bdigest: "(\w+)"/.exec(readFileSync(file, "utf8")) ?? [];
      return name && digest ? [{ file, name, digest }] : [];
    });
}
