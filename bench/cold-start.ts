import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { generateModule } from "../src/authoring/generate/module.ts";
import type { Untyped } from "../src/core/crd/crd.ts";
import { corpusFunction, corpusManifest } from "../test/support/corpus.ts";
import { type BenchOptions, bundle, ENTRY, WORK } from "./contestants.ts";
import { progress, ratios, rotated, type Section, spread, table } from "./report.ts";
import { asStored, GROUP, reviewOf, sample, withHiddenFields } from "./samples.ts";

const BARE_HANDLER = `export async function handler(event) {
  const { apiVersion, kind, request } = JSON.parse(event.body);
  const response = { uid: request.uid, convertedObjects: request.objects, result: { status: "Success" } };
  return { statusCode: 200, body: JSON.stringify({ apiVersion, kind, response }) };
}`;

/** Stands for Lambda's runtime client. `performance.now()` counts from the start of the process. */
const INVOKE = `const { handler } = await import(process.argv[2]);
const { body } = await handler(JSON.parse(process.argv[3]), {});
const ms = performance.now();
const { user, system } = process.cpuUsage();
console.log(JSON.stringify({ ms, cpuMs: (user + system) / 1000, body }));`;

function write(name: string, text: string): string {
  writeFileSync(join(WORK, name), text);
  return join(WORK, name);
}

/** A function of many kinds, each with a generated module and a copy of the rules of its own. */
function manyKinds(count: number): string {
  const folder = join(WORK, "many-kinds");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, "crds"), { recursive: true });
  const indexes = Array.from({ length: count }, (_, index) => index);
  for (const index of indexes) {
    const manifest: Untyped = corpusManifest(ENTRY);
    if (index > 0) manifest.spec.group = `copy${index}.${GROUP}`;
    manifest.metadata.name = `${manifest.spec.names.plural}.${manifest.spec.group}`;
    // A field of its own keeps the engine from sharing one schema's text among all kinds.
    for (const { schema } of manifest.spec.versions)
      schema.openAPIV3Schema.properties[`own${index}`] = { type: "string" };
    const { fileName, source } = generateModule(manifest);
    cpSync(corpusFunction(ENTRY), join(folder, `kind${index}`), {
      recursive: true,
      filter: (path) => basename(path) !== "crds",
    });
    writeFileSync(join(folder, `kind${index}`, fileName), source);
    writeFileSync(join(folder, `crds/kind${index}.json`), JSON.stringify(manifest));
  }
  const imports = indexes.map((index) => `import kind${index} from "./kind${index}/index.ts";\n`).join("");
  writeFileSync(join(folder, "index.ts"), `${imports}export default [${indexes.map((index) => `...kind${index}`)}];\n`);
  return folder;
}

/** The time from the start of a process to its first answer. */
export async function coldStart(options: BenchOptions): Promise<Section> {
  const kinds = options.scaled(100);
  progress(`cold: bundling one kind and ${kinds} kinds`);
  const blank = (name: string, file: string) => ({ name, file, ms: [] as number[], cpuMs: [] as number[] });
  const bare = blank("a bare handler", write("bare.mjs", BARE_HANDLER));
  const one = blank("KubeadmConfig", bundle(corpusFunction(ENTRY), "lambda", "kubeadm"));
  const many = blank(`${kinds} such kinds`, bundle(manyKinds(kinds), "lambda", "many"));

  const invoke = write("invoke.mjs", INVOKE);
  const body = reviewOf(asStored(withHiddenFields(sample("small"))));
  const event = JSON.stringify({
    rawPath: "/convert",
    requestContext: { http: { method: "POST" } },
    headers: {},
    body,
  });
  progress("cold: starting processes");
  for (let round = -1; round < Math.max(options.scaled(25), 2); round++) {
    for (const { file, ms, cpuMs } of rotated([bare, one, many], round + 1)) {
      // Lambda sets no extra certificates, whose loading would slow every contestant alike and flatter the ratio.
      const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined };
      const run = JSON.parse(execFileSync(process.execPath, [invoke, file, event], { encoding: "utf8", env }));
      const [{ apiVersion }] = JSON.parse(run.body).response.convertedObjects;
      deepStrictEqual(apiVersion, `${GROUP}/${file === bare.file ? "v1beta1" : "v1beta2"}`);
      if (round < 0) continue;
      ms.push(run.ms);
      cpuMs.push(run.cpuMs);
    }
  }

  const result = ({ name, ms }: typeof one) => ({
    measure: `Lambda bundle of ${name}, start to first answer, over a bare handler`,
    figure: spread(ratios(ms, bare.ms)),
  });
  const rows = [bare, one, many].map(({ name, file, ms, cpuMs }) => [
    name,
    (statSync(file).size / 1000).toFixed(1),
    spread(ms, 0),
    spread(cpuMs, 0),
  ]);
  return {
    results: [result(one), result(many)],
    details: table(["Bundle", "Size, KB", "Start to first answer, ms", "CPU time, ms"], rows),
  };
}
