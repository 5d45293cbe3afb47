import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseJson, stringifyJson } from "../../src/core/json/text.ts";
import type { JsonObject } from "../../src/core/json/value.ts";
import { listFiles, parseDocuments, readDocuments, readText } from "../../src/files/read.ts";
import { writeAtomically } from "../../src/files/write.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const CORPUS_DIR: string = resolve(ROOT, process.env.CORPUS_DIR || "../shared/corpus");
export const CORPUS_CACHE: string = join(ROOT, ".cache/corpus");

/** The names of the entries; none without the corpus. */
export function corpusEntries(): string[] {
  if (!existsSync(CORPUS_DIR)) return [];
  return readdirSync(CORPUS_DIR)
    .filter((entry) => existsSync(join(CORPUS_DIR, entry, "crd.yaml")))
    .sort();
}

export const hasCorpus: boolean = corpusEntries().length > 0;

/** The FUNCTION that `npm run corpus` completes for an entry. */
export function corpusFunction(entry: string): string {
  return join(ROOT, "test/corpus", entry);
}

/** A digest of the contents of files. */
export function contentDigest(files: readonly string[]): string {
  return files.reduce((sum, file) => sum.update(readFileSync(file)), createHash("sha256")).digest("hex");
}

/** Leaves out what belongs to upstream's installation: its webhook, a status, and Helm's placeholders. */
function installable(file: string): JsonObject {
  const text = readText(file)
    .replace(/^ {2}conversion:\n(?: {3,}.*\n|\n)+/m, "")
    .replace(/^metadata:\n(?: .*\n)+/m, (block) => block.replace(/^.*\{\{.*\n/gm, ""));
  const { status: _, ...manifest } = parseDocuments(text, file).map(({ value }) => value)[0] as JsonObject;
  const metadata = Object.entries(manifest.metadata as JsonObject).filter(([, value]) => value !== null);
  return { ...manifest, metadata: Object.fromEntries(metadata) };
}

/** An entry's CRD as an API server accepts it, with no conversion block. Each call gives a copy of its own. */
export function corpusManifest(entry: string): JsonObject {
  const file = join(CORPUS_DIR, entry, "crd.yaml");
  // The largest takes seconds to parse as YAML, and many test files want it.
  const cached = join(CORPUS_CACHE, `${contentDigest([file, fileURLToPath(import.meta.url)])}.json`);
  if (!existsSync(cached)) writeAtomically(new Map([[cached, stringifyJson(installable(file))]]));
  return parseJson(readFileSync(cached, "utf8")) as JsonObject;
}

export interface CorpusSample {
  /** Its file's name without the extension. */
  readonly name: string;
  readonly version: string;
  readonly file: string;
  readonly object: JsonObject;
}

/** An entry's real objects, as upstream wrote them: some names hold a placeholder that an API server refuses. */
export function corpusSamples(entry: string): CorpusSample[] {
  const folder = join(CORPUS_DIR, entry, "samples");
  return (existsSync(folder) ? listFiles([folder]) : []).flatMap((file) =>
    readDocuments(file).map(({ value }) => ({
      name: basename(file, ".yaml"),
      version: basename(dirname(file)),
      file,
      object: value as JsonObject,
    })),
  );
}
