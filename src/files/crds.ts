import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isXrd, XRD_KIND } from "../core/crd/xrd.ts";
import type { JsonObject } from "../core/json/value.ts";
import { lazy } from "../core/lazy.ts";
import { displayName, listFiles, parseDocuments, readText } from "./read.ts";
import { helmTemplate, kustomizationIn, kustomizeBuild } from "./render.ts";
import { resourcesOf } from "./resources.ts";

export interface CrdFile {
  readonly manifest: JsonObject;
  readonly file: string;
}

const KIND = "CustomResourceDefinition";

function isCrd({ apiVersion, kind }: JsonObject): boolean {
  return kind === KIND && String(apiVersion).startsWith("apiextensions.k8s.io/");
}

export interface CrdText {
  readonly text: string;
  readonly file: string;
}

export function parseCrds({ text, file }: CrdText): CrdFile[] {
  return parseDocuments(text, file)
    .flatMap(({ value }) => resourcesOf(value))
    .filter(({ object }) => isCrd(object) || isXrd(object))
    .map(({ object }) => ({ manifest: object, file }));
}

/** A file that may hold CRDs. Parsing a large one takes a second, so that waits until it is asked for. */
export interface CrdSource extends CrdText {
  /** False only if the file surely defines no kind with this plural. */
  mayDefine(plural: string): boolean;
  crds(): CrdFile[];
}

type Warn = (message: string) => void;

const DEFINITION = new RegExp(`${KIND}|${XRD_KIND}`);
const PLURAL = /\bplural["']?\s*:\s*["']?([a-z0-9-]*)/g;

function sourceOf({ text, file }: CrdText): CrdSource {
  const plurals = Array.from(text.matchAll(PLURAL), ([, plural]) => plural);
  // A plural is empty here if it is written as an alias.
  const mayDefine = (plural: string): boolean =>
    plurals.length === 0 || plurals.includes("") || plurals.includes(plural);
  return { text, file, mayDefine, crds: lazy(() => parseCrds({ text, file })) };
}

/** What the real tool makes of a chart or a kustomization. Undefined for another path, or if that tool is missing. */
function renderedProject(path: string, warn: Warn): CrdText | undefined {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const folder = isFolder ? path : dirname(path);
  const own = [join(folder, "Chart.yaml"), kustomizationIn(folder)].find(
    (file) => file && existsSync(file) && (isFolder || resolve(file) === resolve(path)),
  );
  if (path === "-" || !own) return undefined;
  const isChart = own.endsWith("Chart.yaml");
  const rendered = (isChart ? helmTemplate : kustomizeBuild)(resolve(folder));
  if ("text" in rendered) return { text: rendered.text, file: path };
  const command = `${isChart ? "helm template --include-crds" : "kustomize build"} ${folder}`;
  const remedy = `Pipe the output of "${command}" in, with - as the CRD.`;
  if (!rendered.isMissing || !isFolder) throw new Error(`${path}: ${rendered.failure.replace(/\.?$/, ".")} ${remedy}`);
  const patches = [
    ...new Set(
      readText(own).match(/^[^#\n]*\bpatch(?:es)?\b.*\.(?:ya?ml|json)|(?<=^\s*-?\s*path: *)\S+\.(?:ya?ml|json)/gm),
    ),
  ];
  const named =
    patches.length > 0 ? ` (${patches.map((line) => line.replace(/^[\s-]*(?:path: *)?/, "")).join(", ")})` : "";
  warn(
    `${own}: ${isChart ? "its templates are not rendered" : `its patches${named} are not applied`}, since ${rendered.failure}. ${remedy}`,
  );
  return undefined;
}

/** The files that may hold CRDs. A chart or a kustomization is rendered. */
export function crdSources(paths: readonly string[], warn: Warn = () => {}): CrdSource[] {
  const projects = new Map(paths.map((path) => [path, renderedProject(path, warn)]));
  const plain = paths.filter((path) => !projects.get(path));
  const files = listFiles(plain).flatMap((path): CrdText[] => {
    const [text, file] = [readText(path), displayName(path)];
    if (paths.includes(path)) return [{ text, file }];
    // A folder may hold files that are none of our business, such as a chart's other templates.
    if (!DEFINITION.test(text)) return [];
    const isPatch = !/\bplural\b/.test(text) && [dirname(path), dirname(dirname(path))].some(kustomizationIn);
    if (!isPatch) return [{ text, file }];
    if (/^kind: *["']?C\w+ResourceDefinition/m.test(text)) warn(`${file} patches a CRD, and is not applied.`);
    return [];
  });
  return [...projects.values(), ...files].flatMap((one) => (one ? sourceOf(one) : []));
}

/** Every CRD and XRD in these files and folders, also among other documents and in lists. There may be none. */
export function readCrds(paths: readonly string[]): CrdFile[] {
  return crdSources(paths).flatMap((source) => source.crds());
}
