import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { App, Stack } from "aws-cdk-lib";
import { ConversionFunction } from "crdshift/cdk";
import type { Untyped } from "../src/core/crd/crd.ts";
import { generateModule } from "../src/scaffold/generate/module.ts";
import { corpusFunction, corpusManifest } from "../test/support/corpus.ts";
import { type BenchOptions, bundleScript, ENTRY, WORK } from "./contestants.ts";
import { progress, ratios, rotated, type Section, spread, table } from "./report.ts";
import { GROUP, reviewOf, sample, withHiddenFields } from "./samples.ts";
import { asStored } from "./stored.ts";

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

interface Deployed {
  readonly file: string;
  readonly env: NodeJS.ProcessEnv;
}

/** What `cdk deploy` would give Lambda for a function: its code, and its variables, such as `NODE_OPTIONS`. */
function synthesize(path: string, name: string): Deployed {
  const outdir = join(WORK, `${name}.cdk.out`);
  rmSync(outdir, { recursive: true, force: true });
  const app = new App({ outdir, context: { "aws:cdk:enable-asset-metadata": true } });
  new ConversionFunction(new Stack(app, "Bench"), "Function", { function: path, check: false });
  const { Resources }: Untyped = JSON.parse(readFileSync(join(app.synth().directory, "Bench.template.json"), "utf8"));
  const lambda = Object.values<Untyped>(Resources).find(({ Type }) => Type === "AWS::Lambda::Function") as Untyped;
  return {
    file: join(outdir, lambda.Metadata["aws:asset:path"], "index.mjs"),
    env: lambda.Properties.Environment.Variables,
  };
}

/** The time from the start of a process to its first answer. */
export async function coldStart(options: BenchOptions): Promise<Section> {
  const kinds = options.scaled(100);
  progress(`cold: bundling one kind and ${kinds} kinds`);
  const blank = (name: string, deployed: Deployed) => ({
    name,
    ...deployed,
    ms: [] as number[],
    cpuMs: [] as number[],
  });
  const bare = blank("a bare Hono app", { file: await bundleScript("floor-lambda"), env: {} });
  const one = blank("KubeadmConfig", synthesize(corpusFunction(ENTRY), "kubeadm"));
  const many = blank(`${kinds} such kinds`, synthesize(manyKinds(kinds), "many"));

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
    for (const { file, env, ms, cpuMs } of rotated([bare, one, many], round + 1)) {
      // This process's own variables stay out: extra certificates would slow every contestant, and flatter the ratio.
      const run = JSON.parse(execFileSync(process.execPath, [invoke, file, event], { encoding: "utf8", env }));
      const [{ apiVersion }] = JSON.parse(run.body).response.convertedObjects;
      deepStrictEqual(apiVersion, `${GROUP}/${file === bare.file ? "v1beta1" : "v1beta2"}`);
      if (round < 0) continue;
      ms.push(run.ms);
      cpuMs.push(run.cpuMs);
    }
  }

  const result = ({ name, ms }: typeof one) => ({
    measure: `Cold start of ${name}, over a bare Hono app`,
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
