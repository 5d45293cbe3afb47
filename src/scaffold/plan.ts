import { existsSync, lstatSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { crdName } from "../core/crd/manifest.ts";
import { defining } from "../core/errors.ts";
import { equal } from "../core/json/value.ts";
import { type CrdFile, readCrds } from "../files/crds.ts";
import { readText } from "../files/read.ts";
import { stringifyYaml } from "../files/write.ts";
import { conversionSource, indexSource } from "./conversion-source.ts";
import { type Draft, draftLinks } from "./draft.ts";
import { conversionFor, type ExistingConversion } from "./existing-function.ts";
import { generateModule } from "./generate/module.ts";
import type { Learned } from "./learn/learn.ts";
import { kindTestSource, testSource } from "./test-source.ts";

/** A whole function, not yet written. */
export interface Plan {
  readonly drafts: readonly Draft[];
  /** The modules that hold the rules, by path. */
  readonly rules: ReadonlyMap<string, string>;
  /** The files that are missing or out of date, by path. */
  readonly files: ReadonlyMap<string, string>;
  /** The author's files that writing would replace. */
  readonly obstacles: readonly string[];
}

export type OnKind = (index: number) => void;

export interface PlanOptions {
  readonly existing?: readonly ExistingConversion[];
  /** What a webhook taught, by the name of the CRD. */
  readonly learned?: ReadonlyMap<string, Learned>;
  /** Called as the work on each CRD begins. */
  readonly onKind?: OnKind;
}

const GENERATED = '// Written by "crdshift generate".';
const INDEX_FILES = ["index.mts", "index.js", "index.mjs"];

function distinct(crds: readonly CrdFile[]): CrdFile[] {
  const byName = new Map<string, CrdFile>();
  for (const crd of crds) {
    const earlier = byName.get(crdName(crd.manifest)) ?? crd;
    if (!equal(earlier.manifest, crd.manifest)) {
      throw new Error(`One CRD is defined twice, differently: in ${earlier.file} and in ${crd.file}. Give only one.`);
    }
    byName.set(crdName(crd.manifest), earlier);
  }
  return [...byName.values()];
}

/** Group and plural come from the CRD, and must not lead out of the folder. */
function fileName(text: string): string {
  return text.replace(/[^\w.-]|^\./g, "-");
}

/**
 * Works out the function for these CRDs in the folder `out`. It reads that folder, and writes nothing. With `existing`
 * conversions the plan has only the rules that they lack, and no tests, so it is for showing and not for writing.
 */
export function planFunction(
  given: readonly CrdFile[],
  out: string,
  { existing = [], learned, onKind }: PlanOptions = {},
): Plan {
  if (existsSync(out) && !statSync(out).isDirectory()) throw new Error(`${out} is a file. Give --out a folder.`);
  const crds = distinct(given).map(({ manifest, file }, index) =>
    defining(file, () => {
      onKind?.(index);
      const module = generateModule(manifest);
      const draft = draftLinks(manifest, conversionFor(existing, manifest), learned?.get(crdName(manifest)));
      return { manifest, module, draft };
    }),
  );
  const present = existsSync(join(out, "crds")) ? readCrds([join(out, "crds")]) : [];
  const files = new Map<string, string>();
  const obstacles = INDEX_FILES.map((name) => join(out, name)).filter(existsSync);
  const add = (name: string, content: string, replaces: (old: string) => boolean = () => false): void => {
    const path = join(out, name);
    if (!lstatSync(path, { throwIfNoEntry: false })) return void files.set(path, content);
    const old = statSync(path, { throwIfNoEntry: false })?.isFile() ? readText(path) : undefined;
    if (old === undefined || (old !== content && !replaces(old))) obstacles.push(path);
    else if (old !== content) files.set(path, content);
  };

  const rules = new Map<string, string>();
  const alone = crds.length === 1;
  const kinds = crds.map(({ manifest, module, draft }) => {
    const copy = present.find((crd) => crdName(crd.manifest) === crdName(manifest));
    // The name is controller-gen's, so that its output replaces the copy when it is pointed at this folder.
    const { group, name } = draft.crd;
    const stem = `${group}_${name.slice(0, -group.length - 1)}`.toLowerCase();
    if (!copy) add(join("crds", `${fileName(stem)}.yaml`), stringifyYaml(manifest));
    else if (!equal(copy.manifest, manifest)) obstacles.push(copy.file);
    const namesake = crds.some((other) => other.module !== module && other.module.fileName === module.fileName);
    const path = namesake ? `${fileName(group)}/${module.fileName}` : module.fileName;
    add(path, module.source, (old) => old.startsWith(GENERATED));
    // The kind Index must not take the place of the function's index file.
    const own = alone ? "index.ts" : path.replace(/^index\./, "index-kind.").replace(/\.gen\.ts$/, ".ts");
    const source = conversionSource({ draft, specifier: `./${module.fileName}`, exportName: module.exportName }, alone);
    rules.set(join(out, own), source);
    add(own, source);
    if (!alone && draft.links.length > 0 && existing.length === 0) {
      add(own.replace(/\.ts$/, ".test.ts"), kindTestSource(draft, `./${basename(own)}`));
    }
    return { specifier: `./${own}`, exportName: module.exportName };
  });
  const drafts = crds.map(({ draft }) => draft);
  if (!alone) add("index.ts", indexSource(kinds));
  if (existing.length === 0) add("index.test.ts", testSource(drafts));
  return { drafts, rules, files, obstacles };
}
