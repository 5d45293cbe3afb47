// Completes each folder here to a FUNCTION, with the CRD and the module that may not be committed.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { getOwn } from "../../src/core/json/value.ts";
import { stringifyYaml, writeAtomically } from "../../src/files/write.ts";
import { generateModule } from "../../src/scaffold/generate/module.ts";
import {
  CORPUS_CACHE,
  CORPUS_DIR,
  contentDigest,
  corpusEntries,
  corpusFunction,
  corpusManifest,
  hasCorpus,
} from "../support/corpus.ts";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const GENERATOR = contentDigest([
  here("generate.ts"),
  here("../support/corpus.ts"),
  ...["scaffold/generate", "core", "files"].flatMap((area) =>
    readdirSync(here(`../../src/${area}`))
      .filter((name) => name.endsWith(".ts"))
      .map((name) => here(`../../src/${area}/${name}`)),
  ),
]);

function generate(entry: string): string[] {
  const manifest = corpusManifest(entry);
  const { fileName, source } = generateModule(manifest);
  const files = new Map([
    [fileName, source],
    [`crds/${getOwn(manifest.metadata, "name")}.yaml`, stringifyYaml(manifest)],
  ]);
  writeAtomically(new Map([...files].map(([name, text]) => [join(corpusFunction(entry), name), text])));
  return [...files.keys()];
}

/** Covers the generator, its input and its output. */
function digestOf(entry: string, outputs: string[]): string | undefined {
  const files = [join(CORPUS_DIR, entry, "crd.yaml"), ...outputs.map((name) => join(corpusFunction(entry), name))];
  return files.every(existsSync) ? GENERATOR + contentDigest(files) : undefined;
}

for (const entry of corpusEntries()) {
  const stampFile = join(CORPUS_CACHE, `${entry}.stamp.json`);
  const stamp = existsSync(stampFile) && JSON.parse(readFileSync(stampFile, "utf8"));
  if (stamp && stamp.digest === digestOf(entry, stamp.outputs)) continue;
  const outputs = generate(entry);
  writeAtomically(new Map([[stampFile, JSON.stringify({ outputs, digest: digestOf(entry, outputs) })]]));
}

if (!hasCorpus) console.error(`There is no corpus in ${CORPUS_DIR}, so its tests will be skipped. Set CORPUS_DIR.`);
