import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { bundleFunction } from "../../src/function/bundle.ts";
import { loadFunction } from "../../src/function/load.ts";
import { generateModule } from "../../src/scaffold/generate/module.ts";
import { crdOf, GROUP } from "../hooks/fixtures.ts";
import { ROOT, run, tempFolder } from "../support/cli.ts";

export const CRD = crdOf({ v1: ["old"], v2: ["renamed"] });
export const IMPORTS =
  'import { conversion, link, move } from "crdshift";\nimport { widget } from "./widget.gen.ts";\n';
export const CONVERSION = 'conversion(widget, [link("v1", "v2", [move("spec.old", "spec.renamed")])])';

/** The files of a small function, with some replaced. */
export function functionFiles(changes = {}) {
  const files = {
    "index.ts": `${IMPORTS}export default [${CONVERSION}];`,
    "widget.gen.ts": generateModule(CRD).source,
    "crds/widgets.json": JSON.stringify(CRD),
    ...changes,
  };
  return Object.fromEntries(Object.entries(files).filter(([, content]) => content !== undefined));
}

/** Bundles a function for Lambda, and then moves the bundle. */
export async function movedBundle(folder) {
  const parent = tempFolder();
  const bundle = await bundleFunction(await loadFunction(folder), { runtime: "lambda", outDir: join(parent, "built") });
  const dir = join(parent, "moved elsewhere");
  renameSync(join(parent, "built"), dir);
  return { ...bundle, dir };
}

/** Calls a Lambda bundle's handler in a process of its own, and gives the review's response. */
export async function invoke(dir, objects, version, path = "/convert") {
  const request = { uid: "1", desiredAPIVersion: `${GROUP}/${version}`, objects };
  const event = {
    version: "2.0",
    rawPath: path,
    headers: { "content-type": "application/json" },
    requestContext: { http: { method: "POST", path, sourceIp: "127.0.0.1" } },
    body: JSON.stringify({ apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", request }),
  };
  const program = `const { handler } = await import(process.argv[1]);
    console.log((await handler(JSON.parse(process.argv[2]), {})).body);`;
  const args = ["--input-type=module", "-e", program, join(dir, "index.mjs"), JSON.stringify(event)];
  const { status, stdout, stderr } = await run(process.execPath, args, { cwd: tempFolder() });
  if (status !== 0) throw new Error(stderr.slice(-2000));
  return JSON.parse(stdout.trim().split("\n").at(-1)).response;
}

/** The arguments of the first line that calls this command on a page of the docs. */
export function documentedCommand(page, name) {
  const text = readFileSync(join(ROOT, "docs", page), "utf8");
  return new RegExp(`^npx crdshift (${name} .*)`, "m").exec(text)[1].split(" ");
}
